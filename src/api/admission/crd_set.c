#include "api/admission/crd_set.h"

#include "api/kube/gvk.h"
#include "core/base/thread.h"

bool object_is_crd(const Node *object)
{
    Gvk gvk = gvk_of(object);
    return str_is(gvk.kind, "CustomResourceDefinition") && str_is(gvk.group, "apiextensions.k8s.io");
}

static Str key_of(Arena *arena, Str group, Str kind)
{
    return str_join(arena, (Str[]){kind, group}, 2, STR("."));
}

void crd_set_add(CrdSet *set, const Node *crd)
{
    Str key = key_of(&set->arena, node_string_at(crd, "spec.group"), node_string_at(crd, "spec.names.kind"));
    MapEntry *entry = map_entry(&set->arena, &set->definitions, key);
    if (!entry->constant)
        entry->constant = node_copy(&set->arena, crd, false);
}

const Node *crd_set_find(CrdSet *set, Str group, Str kind)
{
    LOCK_SCOPE(&set->lock);
    if (set->discover)
        set->discover(set->context, set);
    set->discover = NULL;
    AUTO_ARENA Arena scratch = {0};
    return map_get(&set->definitions, key_of(&scratch, group, kind));
}

void crd_set_free(CrdSet *set)
{
    arena_free(&set->arena);
}

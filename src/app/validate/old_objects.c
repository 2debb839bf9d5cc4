#include "app/validate/old_objects.h"

#include "app/validate/objects.h"

static Str identity(Arena *arena, const Node *object)
{
    Gvk gvk = gvk_of(object);
    Str namespace = object_namespace(object);
    Str parts[] = {gvk.group, gvk.kind, namespace.len ? namespace : STR("default"), object_name(object)};
    return str_join(arena, parts, COUNT_OF(parts), STR("/"));
}

static void take(void *context, const Node *object)
{
    OldObjects *old = context;
    if (object_name(object).len)
        map_put(old->arena, &old->objects, identity(old->arena, object), node_copy(old->arena, object, false));
}

bool old_objects_load(OldObjects *old, const StrList *paths, Error *err)
{
    Inputs inputs = {0};
    return inputs_open(old->arena, &inputs, paths, err) && objects_collect(&inputs, STR(""), take, old, err);
}

const Node *old_objects_find(Arena *scratch, const OldObjects *old, const Node *object)
{
    return old->objects.len ? map_get(&old->objects, identity(scratch, object)) : NULL;
}

#include "api/catalog/crd_kinds.h"

#include "core/doc/stream.h"

static void add_version(Arena *arena, CrdKinds *kinds, const Node *crd, Str name, const Node *version)
{
    CrdKind kind = {
        str_format(arena, "%.*s/%.*s", STR_ARG(node_string_at(crd, "spec.group")), STR_ARG(name)),
        str_copy(arena, node_string_at(crd, "spec.names.kind")),
        str_copy(arena, node_string_at(crd, "apiVersion")),
    };
    Str warning = node_string_at(version, "deprecationWarning");
    if (node_bool(node_at(version, "deprecated")))
        kind.deprecation =
            warning.len > 0 ? str_copy(arena, warning) : STR("its definition marks this version as deprecated");
    VEC_PUSH(arena, kinds, kind);
}

void crd_kinds_add(Arena *arena, CrdKinds *kinds, const Node *object)
{
    Gvk gvk = gvk_of(object);
    if (!str_is(gvk.kind, "CustomResourceDefinition") || !str_is(gvk.group, "apiextensions.k8s.io"))
        return;
    const Node *versions = node_at(object, "spec.versions");
    FOR_ITEMS (version, versions)
        if (node_bool(node_at(version, "served")))
            add_version(arena, kinds, object, node_string_at(version, "name"), version);
    if (node_item_count(versions) == 0 && node_at(object, "spec.version"))
        add_version(arena, kinds, object, node_string_at(object, "spec.version"), NULL);
}

bool crd_kinds_read(Arena *arena, CrdKinds *kinds, const Source *source, Error *err)
{
    AUTO_ARENA Arena scratch = {0};
    Stream stream = {.source = source};
    Document document;
    ReadStatus status;
    for (; (status = stream_next(&scratch, &stream, &document, err)) == READ_DOCUMENT; arena_reset(&scratch)) {
        crd_kinds_add(arena, kinds, document.root);
        FOR_ITEMS (item, node_get(document.root, STR("items")))
            crd_kinds_add(arena, kinds, item);
    }
    return status == READ_END;
}

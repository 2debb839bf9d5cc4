#include "api/admission/sops.h"

#include "core/doc/edit.h"

static bool is_encrypted_value(const Node *node)
{
    return str_has_prefix(node_string(node), STR("ENC[")) && str_has_suffix(node_string(node), STR("]"));
}

bool sops_is_encrypted(const Node *object)
{
    const Node *block = node_get(object, STR("sops"));
    return node_get(block, STR("mac")) || node_get(block, STR("version"));
}

static const Node *mark_encrypted(void *arena, const Node *node)
{
    if (!is_encrypted_value(node))
        return node_map_children(arena, node, mark_encrypted, arena);
    Node *marked = arena_copy(arena, node, sizeof *node);
    marked->flags |= NODE_UNKNOWN;
    return marked;
}

const Node *sops_make_opaque(Arena *arena, const Node *object)
{
    return mark_encrypted(arena, node_without(arena, object, STR("sops")));
}

bool sops_hides_type(const Node *object)
{
    return is_encrypted_value(node_get(object, STR("apiVersion"))) || is_encrypted_value(node_get(object, STR("kind")));
}

#include "api/kube/gvk.h"

bool gvk_parse_api_version(Str api_version, Gvk *gvk, Error *err)
{
    Str group, version;
    if (!str_cut(api_version, '/', &group, &version)) {
        version = api_version;
        group = STR("");
    } else if (str_contains_byte(version, '/')) {
        return error_set(err, "unexpected GroupVersion string: %.*s", STR_ARG(api_version));
    }
    gvk->group = group;
    gvk->version = version;
    return true;
}

Gvk gvk_of(const Node *object)
{
    Gvk gvk = {.kind = node_string(node_get(object, STR("kind")))};
    return gvk_parse_api_version(node_string(node_get(object, STR("apiVersion"))), &gvk, NULL)
               ? gvk
               : (Gvk){.kind = gvk.kind};
}

Str gvk_api_version(Arena *arena, Gvk gvk)
{
    return gvk.group.len ? str_join(arena, (Str[]){gvk.group, gvk.version}, 2, STR("/")) : gvk.version;
}

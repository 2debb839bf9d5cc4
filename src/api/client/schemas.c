#include "api/client/schemas.h"

static ClusterAnswer fetch(Arena *arena, Client *client, Str path, const Node **body, Error *err)
{
    return connection_send(arena, client_connection(client), &(ApiRequest){"GET", path}, body, err);
}

// "apis/apps/v1" or "api/v1", but not "apis/apps" or "version".
static bool names_an_api(Str path)
{
    return str_is(path, "api/v1") || (str_has_prefix(path, STR("apis/")) && str_count_byte(path, '/') == 2);
}

bool client_fetch_schemas(Arena *arena, Client *client, ServerSchemas *schemas, Error *err)
{
    const Node *version, *index, *document;
    if (fetch(arena, client, STR("/version"), &version, err) != CLUSTER_OK ||
        fetch(arena, client, STR("/openapi/v3"), &index, err) != CLUSTER_OK)
        return error_wrap(err, "cannot fetch the server's OpenAPI v3");
    // Hosted clusters give a minor version such as "29+".
    schemas->release = str_format(arena, "%.*s.%.*s", STR_ARG(node_string_at(version, "major")),
                                  STR_ARG(str_trim_right(node_string_at(version, "minor"), "+")));
    FOR_MEMBERS (entry, node_get(index, STR("paths"))) {
        Str api = member_name(entry);
        if (!names_an_api(api))
            continue;
        if (fetch(arena, client, str_concat(arena, STR("/openapi/v3/"), api), &document, err) == CLUSTER_OK)
            VEC_PUSH(arena, &schemas->documents, document);
        else if (str_is(api, "api/v1"))
            return error_wrap(err, "cannot fetch the core API's schemas");
        else
            VEC_PUSH(arena, &schemas->gaps, str_format(arena, "%.*s: %s", STR_ARG(api), err->message));
    }
    NodeList definitions;
    if (cluster_list(arena, client_cluster(client), (ClusterQuery){&resource_crds}, &definitions, err) != CLUSTER_OK)
        VEC_PUSH(arena, &schemas->gaps, str_format(arena, "what only the CRDs themselves tell: %s", err->message));
    FOR_EACH (definition, &definitions)
        VEC_PUSH(arena, &schemas->documents, *definition);
    return true;
}

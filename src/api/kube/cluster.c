#include "api/kube/cluster.h"

#include "api/kube/object.h"
#include "core/base/sort.h"

const Resource resource_namespaces = RESOURCE("v1", "Namespace", "namespaces", false);
const Resource resource_secrets = RESOURCE("v1", "Secret", "secrets", true);
const Resource resource_config_maps = RESOURCE("v1", "ConfigMap", "configmaps", true);
const Resource resource_events = RESOURCE("v1", "Event", "events", true);
const Resource resource_crds =
    RESOURCE("apiextensions.k8s.io/v1", "CustomResourceDefinition", "customresourcedefinitions", false);

Str resource_group(const Resource *resource)
{
    Str group, version;
    return str_cut(resource->api_version, '/', &group, &version) ? group : STR("");
}

Str resource_qualified_name(Arena *arena, const Resource *resource)
{
    Str group = resource_group(resource);
    return group.len ? str_format(arena, "%.*s.%.*s", STR_ARG(resource->plural), STR_ARG(group)) : resource->plural;
}

ClusterAnswer cluster_find_resource(Arena *arena, Cluster *cluster, Str api_version, Str kind, Resource *resource,
                                    Error *err)
{
    return cluster->find_resource(arena, cluster, api_version, kind, resource, err);
}

ClusterAnswer cluster_get(Arena *arena, Cluster *cluster, const Resource *resource, Str namespace, Str name,
                          const Node **object, Error *err)
{
    *object = NULL;
    if (name.len == 0 || (resource->namespaced && namespace.len == 0))
        return cluster_not_found(resource, name, err);
    ClusterQuery query = {resource, resource->namespaced ? namespace : STR(""), name};
    return cluster->get(arena, cluster, &query, object, err);
}

bool cluster_get_optional(Arena *arena, Cluster *cluster, const Resource *resource, Str namespace, Str name,
                          const Node **object, Error *err)
{
    ClusterAnswer answer = cluster_get(arena, cluster, resource, namespace, name, object, err);
    return answer == CLUSTER_OK || answer == CLUSTER_NOT_FOUND || answer == CLUSTER_UNKNOWN_KIND;
}

typedef struct {
    Str namespace, name;
    const Node *object;
} Keyed;

static int compare_keyed(const void *left, const void *right, void *context)
{
    (void)context;
    const Keyed *a = left, *b = right;
    int order = str_compare(a->namespace, b->namespace);
    return order ? order : str_compare(a->name, b->name);
}

static void sort_objects(NodeList *objects)
{
    AUTO_FREE Keyed *keyed = HEAP_NEW(Keyed, objects->len);
    for (size_t i = 0; i < objects->len; i++)
        keyed[i] = (Keyed){object_namespace(objects->items[i]), object_name(objects->items[i]), objects->items[i]};
    sort_stable(keyed, objects->len, sizeof *keyed, compare_keyed, NULL);
    for (size_t i = 0; i < objects->len; i++)
        objects->items[i] = keyed[i].object;
}

ClusterAnswer cluster_list(Arena *arena, Cluster *cluster, ClusterQuery query, NodeList *objects, Error *err)
{
    *objects = (NodeList){0};
    if (!query.resource->namespaced)
        query.namespace = STR("");
    ClusterAnswer answer = cluster->list(arena, cluster, &query, objects, err);
    if (answer != CLUSTER_OK)
        *objects = (NodeList){0};
    if (objects->len > 1)
        sort_objects(objects);
    return answer;
}

bool cluster_list_optional(Arena *arena, Cluster *cluster, ClusterQuery query, NodeList *objects, Error *err)
{
    ClusterAnswer answer = cluster_list(arena, cluster, query, objects, err);
    return answer == CLUSTER_OK || answer == CLUSTER_UNKNOWN_KIND;
}

ClusterAnswer cluster_write(Arena *arena, Cluster *cluster, ClusterWrite write, const Node **stored, Error *err)
{
    const Node *result = NULL;
    ClusterAnswer answer = cluster->write(arena, cluster, &write, &result, err);
    if (stored)
        *stored = answer == CLUSTER_OK ? result : NULL;
    return answer;
}

ClusterAnswer cluster_not_found(const Resource *resource, Str name, Error *err)
{
    Str group = resource_group(resource);
    error_set(err, "%.*s%s%.*s \"%.*s\" not found", STR_ARG(resource->plural), group.len ? "." : "", STR_ARG(group),
              STR_ARG(name));
    return CLUSTER_NOT_FOUND;
}

ClusterAnswer cluster_unknown_kind(Str api_version, Str kind, Error *err)
{
    error_set(err, "no matches for kind \"%.*s\" in version \"%.*s\"", STR_ARG(kind), STR_ARG(api_version));
    return CLUSTER_UNKNOWN_KIND;
}

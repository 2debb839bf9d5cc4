#include "fleet/policy/prune.h"

#include "api/kube/object.h"
#include "core/base/map.h"
#include "fleet/policy/status.h"

// An object that the policy wanted gone, or did not find, may since have been made by somebody else.
static bool answers_for(PruneBehavior behavior, const Node *related, const Node *object)
{
    const Node *properties = node_get(related, STR("properties"));
    if (behavior == PRUNE_ALL)
        return !str_is(node_string_at(related, "reason"), "Resource not found as expected");
    return node_bool(node_get(properties, STR("createdByPolicy"))) &&
           str_eq(node_string_at(properties, "uid"), object_uid(object));
}

static bool prune_one(Arena *arena, Cluster *cluster, PruneBehavior behavior, const Node *related, Error *err)
{
    const Node *reference = node_get(related, STR("object")), *object = NULL;
    Resource resource;
    ClusterAnswer answer =
        cluster_find_resource(arena, cluster, object_api_version(reference), object_kind(reference), &resource, err);
    if (answer == CLUSTER_OK)
        answer =
            cluster_get(arena, cluster, &resource, object_namespace(reference), object_name(reference), &object, err);
    if (object && !answers_for(behavior, related, object))
        return true;
    if (object && !object_is_terminating(object))
        answer = cluster_write(arena, cluster, (ClusterWrite){WRITE_DELETE, &resource, object}, &object, err);
    if (object)
        return error_set(err, "the object is still terminating");
    return answer == CLUSTER_OK || answer == CLUSTER_NOT_FOUND || answer == CLUSTER_UNKNOWN_KIND;
}

Leftovers policy_prune(Arena *arena, Cluster *cluster, const Node *policy, const Node *kept)
{
    Leftovers left = {0};
    PruneBehavior behavior = policy_prune_behavior(policy);
    if (behavior == PRUNE_NONE || !policy_is_enforced(policy))
        return left;
    Map covered = {0};
    FOR_ITEMS (related, kept)
        map_add(arena, &covered, related_object_key(arena, related));

    FOR_ITEMS (related, node_at(policy, "status.relatedObjects")) {
        const Node *object = node_get(related, STR("object"));
        Error err;
        if (str_is(object_name(object), "-") || map_find(&covered, related_object_key(arena, related)) ||
            prune_one(arena, cluster, behavior, related, &err))
            continue;
        VEC_PUSH(arena, &left.related, related);
        VEC_PUSH(arena, &left.names,
                 str_format(arena, "%.*s %.*s (%s)", STR_ARG(object_kind(object)),
                            STR_ARG(object_display_name(arena, object)), err.message));
    }
    return left;
}

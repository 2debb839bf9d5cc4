// Between the hub and this cluster: replicas come down, and their status goes up.
#include "api/kube/object.h"
#include "core/doc/edit.h"
#include "fleet/agent/reconcilers.h"
#include "fleet/controller/log.h"

typedef struct {
    Reconcile *reconcile;
    View hub, local;
    const Node *replica, *copy;
} Pairing;

static bool read_pair(Pairing *pair, Reconcile *reconcile, const Resource *ignores_status_of, Error *err)
{
    const Agent *agent = reconcile->context;
    *pair = (Pairing){reconcile, cache_view(agent->controller.remote_cache, reconcile),
                      cache_view(agent->controller.cache, reconcile)};
    pair->hub.ignores_status_of = pair->local.ignores_status_of = ignores_status_of;
    return view_get(&pair->local, &resource_policies, reconcile->namespace, reconcile->name, &pair->copy, err) &&
           (view_get(&pair->hub, &resource_policies, reconcile->namespace, reconcile->name, &pair->replica, err) ||
            error_wrap(err, "the hub"));
}

static bool create_here(Pairing *pair, const Resource *resource, const Node *object, Error *err)
{
    Arena *arena = pair->reconcile->arena;
    ClusterAnswer answer =
        cluster_write(arena, &pair->local.cluster, (ClusterWrite){WRITE_CREATE, resource, object}, NULL, err);
    if (answer != CLUSTER_NOT_FOUND)
        return answer == CLUSTER_OK;
    const Node *namespace = object_new(arena, STR("v1"), STR("Namespace"), STR(""), object_namespace(object));
    answer = cluster_write(arena, &pair->local.cluster, (ClusterWrite){WRITE_CREATE, &resource_namespaces, namespace},
                           NULL, err);
    return (answer == CLUSTER_OK || answer == CLUSTER_EXISTS) &&
           view_write(&pair->local, WRITE_CREATE, resource, object, NULL, err);
}

// Makes `local`, which may be NULL, agree with the hub's object at these paths.
static bool copy_down(Pairing *pair, const Resource *resource, const Node *original, const Node *local,
                      const char *const *paths, Error *err)
{
    Arena *arena = pair->reconcile->arena;
    const Node *wanted = local ? local
                               : object_new(arena, resource->api_version, resource->kind, object_namespace(original),
                                            object_name(original));
    for (const char *const *path = paths; *path; path++)
        wanted = node_with_at(arena, wanted, *path, node_at(original, *path));
    if (node_equal(wanted, local))
        return true;
    LOG(LOG_INFO, "copying from the hub", {"kind", .text = resource->kind}, {"name", .text = object_name(original)});
    return local ? view_write(&pair->local, WRITE_UPDATE, resource, wanted, NULL, err)
                 : create_here(pair, resource, wanted, err);
}

static bool copy_key(Pairing *pair, Error *err)
{
    Str namespace = pair->reconcile->namespace;
    const Node *original, *local;
    return view_get(&pair->hub, &resource_secrets, namespace, ENCRYPTION_SECRET, &original, err) &&
           view_get(&pair->local, &resource_secrets, namespace, ENCRYPTION_SECRET, &local, err) &&
           (!original || copy_down(pair, &resource_secrets, original, local, (const char *const[]){"data", NULL}, err));
}

// Deleting a copy may prune what it enforced, so the hub itself must say that the replica is gone.
static bool delete_copy(Pairing *pair, Error *err)
{
    pair->hub.unwatched = true;
    if (!view_get(&pair->hub, &resource_policies, pair->reconcile->namespace, pair->reconcile->name, &pair->replica,
                  err))
        return error_wrap(err, "the hub");
    if (pair->replica)
        return true;
    LOG(LOG_INFO, "deleting a policy that the hub no longer has", {"name", .text = pair->reconcile->name});
    return view_write(&pair->local, WRITE_DELETE, &resource_policies, pair->copy, NULL, err);
}

bool reconcile_copy(Reconcile *reconcile, Error *err)
{
    static const char *const copied[] = {"metadata.labels", "metadata.annotations", "spec", NULL};
    Pairing pair;
    if (!read_pair(&pair, reconcile, &resource_policies, err))
        return false;
    reconcile->gone = !pair.replica && !pair.copy;
    if (!pair.replica)
        return !pair.copy || delete_copy(&pair, err);
    // The key goes first, so that the policy does not start out with an error. Without it the policy is still copied.
    bool has_key = object_annotation(pair.replica, POLICY_KEY("encryption-iv")).len == 0 || copy_key(&pair, err);
    return copy_down(&pair, &resource_policies, pair.replica, pair.copy, copied, err) && has_key;
}

bool reconcile_report(Reconcile *reconcile, Error *err)
{
    Pairing pair;
    if (!read_pair(&pair, reconcile, NULL, err))
        return false;
    reconcile_keep_pace(reconcile, reconcile->state, AGENT_PACE_MS, AGENT_BURST);
    reconcile->gone = !pair.copy;
    // A new copy has nothing to say yet, and must not wipe out what the hub knows.
    const Node *status = node_get(pair.copy, STR("status"));
    return !pair.replica || node_member_count(status) == 0 ||
           view_set_status(&pair.hub, &resource_policies, pair.replica, status, err) || error_wrap(err, "the hub");
}

#include "fleet/controller/lease.h"

#include "api/kube/object.h"
#include "api/kube/timestamp.h"
#include "core/base/clock.h"
#include "core/doc/edit.h"
#include "core/doc/literal.h"

static const Resource leases = RESOURCE("coordination.k8s.io/v1", "Lease", "leases", true);

static bool is_ours(const Lease *lease, const Node *spec)
{
    return str_eq(node_string_at(spec, "holderIdentity"), lease->identity);
}

static bool is_free(Lease *lease, const Node *spec)
{
    if (node_hash(spec) != lease->seen_record) {
        lease->seen_record = node_hash(spec);
        lease->seen_at = clock_ms();
    }
    return node_string_at(spec, "holderIdentity").len == 0 ||
           clock_ms() - lease->seen_at >= node_int(node_at(spec, "leaseDurationSeconds")) * 1000;
}

static const Node *held_spec(Arena *arena, const Lease *lease, const Node *old)
{
    const Node *now = node_new_string(arena, timestamp_in_microseconds(arena, timestamp_now()));
    bool renewing = is_ours(lease, old);
    int64_t transitions = node_int(node_at(old, "leaseTransitions")) + (old && !renewing);
    return MAP_OF(arena, {"holderIdentity", .text = lease->identity},
                  {"leaseDurationSeconds", node_new_int(arena, lease->duration_ms / 1000)},
                  {"acquireTime", renewing ? node_at(old, "acquireTime") : now}, {"renewTime", now},
                  {"leaseTransitions", node_new_int(arena, transitions)});
}

LeaseState lease_try(Lease *lease, Error *err)
{
    AUTO_ARENA Arena arena = {0};
    const Node *object;
    ClusterAnswer answer = cluster_get(&arena, lease->cluster, &leases, lease->namespace, lease->name, &object, err);
    if (answer != CLUSTER_OK && answer != CLUSTER_NOT_FOUND)
        return LEASE_UNKNOWN;
    const Node *spec = node_get(object, STR("spec"));
    if (!is_free(lease, spec) && !is_ours(lease, spec))
        return LEASE_TAKEN_BY_OTHER;

    ClusterWrite write = {object ? WRITE_UPDATE : WRITE_CREATE, &leases};
    if (!object)
        object = object_new(&arena, leases.api_version, leases.kind, lease->namespace, lease->name);
    write.object = node_with(&arena, object, STR("spec"), held_spec(&arena, lease, spec));
    answer = cluster_write(&arena, lease->cluster, write, NULL, err);
    if (answer == CLUSTER_CONFLICT || answer == CLUSTER_EXISTS)
        return LEASE_TAKEN_BY_OTHER;
    return answer == CLUSTER_OK ? LEASE_HELD : LEASE_UNKNOWN;
}

void lease_release(Lease *lease)
{
    AUTO_ARENA Arena arena = {0};
    Error err;
    const Node *object;
    cluster_get(&arena, lease->cluster, &leases, lease->namespace, lease->name, &object, &err);
    if (!is_ours(lease, node_get(object, STR("spec"))))
        return;
    object = node_with_at(&arena, object, "spec.holderIdentity", NULL);
    cluster_write(&arena, lease->cluster, (ClusterWrite){WRITE_UPDATE, &leases, object}, NULL, &err);
}

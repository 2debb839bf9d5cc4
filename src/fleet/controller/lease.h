// Leader election through a Lease, in the way of Kubernetes' own components.
//
// The leader renews the Lease often. Another candidate takes it when it has been released, or has not changed for its
// duration by the candidate's own clock, so clocks need not agree. The leader stops writing well before that.
#pragma once

#include "api/kube/cluster.h"

typedef struct {
    Cluster *cluster;
    Str namespace, name, identity;
    int64_t duration_ms;

    uint64_t seen_record;  // a hash of the spec as last read, and when that was first seen
    int64_t seen_at;
} Lease;

typedef enum { LEASE_HELD, LEASE_TAKEN_BY_OTHER, LEASE_UNKNOWN } LeaseState;

// Acquires or renews, if it can. `err` is set for LEASE_UNKNOWN.
LeaseState lease_try(Lease *lease, Error *err);

// Lets the next candidate in at once, if we hold it.
void lease_release(Lease *lease);

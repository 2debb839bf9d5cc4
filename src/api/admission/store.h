// A Cluster in memory, filled from files. Objects are found by kind, namespace and name, never by a scan.
//
// With an Admission it answers as a server would: objects that are read have their defaults, and writes are pruned,
// defaulted and validated. Without one it takes everything as it is. One thread at a time may use a Store.
#pragma once

#include "api/admission/admission.h"
#include "api/kube/cluster.h"

typedef struct {
    // Kinds are looked for among those that were added, then in these two, each of which may be NULL.
    const Target *target;
    CrdSet *crds;

    const Admission *admission;
    bool guesses_kinds;  // a custom kind that nothing defines is taken to exist
    bool any_version;    // an object is found under every version of its group, without conversion
} StoreOptions;

typedef struct Store Store;

// The store, and all that it is given, must live as long as the arena.
Store *store_new(Arena *arena, StoreOptions options);
Cluster *store_cluster(Store *store);

void store_add_resource(Store *store, const Resource *resource);

// Takes an object as it is, status included. One without a namespace goes to `default`, and of two with one name the
// first stays. It fails only if the kind is unknown.
MUST_USE bool store_add(Store *store, const Node *object, Error *err);

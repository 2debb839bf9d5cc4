// The CustomResourceDefinitions that a run knows, by the kind that each defines. Threads may share a set.
#pragma once

#include <pthread.h>

#include "core/base/map.h"
#include "core/doc/node.h"

typedef struct CrdSet {
    // Optional. Called once, when a kind is first looked for, so that a run without custom resources never searches.
    void (*discover)(void *context, struct CrdSet *set);
    void *context;

    pthread_mutex_t lock;
    Arena arena;
    Map definitions;
} CrdSet;

#define CRD_SET_EMPTY ((CrdSet){.lock = PTHREAD_MUTEX_INITIALIZER})

bool object_is_crd(const Node *object);

// Keeps a copy. Call it before the set is shared, or from `discover`. Of two for one kind, the first stays.
void crd_set_add(CrdSet *set, const Node *crd);

const Node *crd_set_find(CrdSet *set, Str group, Str kind);
void crd_set_free(CrdSet *set);

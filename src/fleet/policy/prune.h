// Deleting the objects that an enforced policy no longer covers, as its pruneObjectBehavior says.
#pragma once

#include "fleet/policy/policy.h"

typedef struct {
    NodeList related;  // entries of status.relatedObjects whose objects are still there, and should not be
    StrList names;     // the same, for a message, each with its cause
} Leftovers;

// Goes through the related objects of the policy's stored status, apart from those in `kept`, which may be NULL. Each
// is read afresh, and deleted only if it is still the object that the policy answers for.
Leftovers policy_prune(Arena *arena, Cluster *cluster, const Node *policy, const Node *kept);

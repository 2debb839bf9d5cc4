// The fields in which an object differs from what a policy would make of it.
#pragma once

#include "fleet/policy/evaluate.h"

typedef struct {
    Str path;               // as in spec.containers[0].image, where an index is that of the existing object
    const Node *old, *new;  // either may be NULL; a list whose items only change places has both
    const Node *in_policy;  // the nearest thing that the policy wrote
    const Node *in_object;  // and the object
    const Node *old_list;   // for an item that is added: the list as it was
} Difference;

typedef VEC(Difference) DifferenceList;

// Of a finding whose outcome is a mismatch with an existing object.
DifferenceList finding_differences(Arena *arena, const Finding *finding);

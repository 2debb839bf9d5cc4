// The kinds that a hub works with, besides those of fleet/policy/vocabulary.h.
#pragma once

#include "fleet/policy/vocabulary.h"

#define PLACEMENT_LABEL STR(CLUSTER_GROUP "/placement")

extern const Resource resource_policy_sets, resource_placement_bindings, resource_placements, resource_placement_rules,
    resource_placement_decisions, resource_cluster_sets, resource_cluster_set_bindings;

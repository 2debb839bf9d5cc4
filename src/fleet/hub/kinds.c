#include "fleet/hub/kinds.h"

const Resource resource_policy_sets = RESOURCE(POLICY_GROUP "/v1beta1", "PolicySet", "policysets", true);
const Resource resource_placement_bindings =
    RESOURCE(POLICY_API_VERSION, "PlacementBinding", "placementbindings", true);
const Resource resource_placements = RESOURCE(CLUSTER_GROUP "/v1beta1", "Placement", "placements", true);
const Resource resource_placement_rules =
    RESOURCE("apps.open-cluster-management.io/v1", "PlacementRule", "placementrules", true);
const Resource resource_placement_decisions =
    RESOURCE(CLUSTER_GROUP "/v1beta1", "PlacementDecision", "placementdecisions", true);
const Resource resource_cluster_sets =
    RESOURCE(CLUSTER_GROUP "/v1beta2", "ManagedClusterSet", "managedclustersets", false);
const Resource resource_cluster_set_bindings =
    RESOURCE(CLUSTER_GROUP "/v1beta2", "ManagedClusterSetBinding", "managedclustersetbindings", true);

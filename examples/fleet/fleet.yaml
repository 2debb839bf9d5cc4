# A fleet of one cluster, for a hub that runs with --decide-placements.
apiVersion: v1
kind: Namespace
metadata:
  name: edge1
---
apiVersion: cluster.open-cluster-management.io/v1
kind: ManagedCluster
metadata:
  name: edge1
  labels:
    cluster.open-cluster-management.io/clusterset: edge
    region: north
spec:
  hubAcceptsClient: true
---
apiVersion: cluster.open-cluster-management.io/v1beta2
kind: ManagedClusterSet
metadata:
  name: edge
spec: {}
---
apiVersion: v1
kind: Namespace
metadata:
  name: policies
---
apiVersion: cluster.open-cluster-management.io/v1beta2
kind: ManagedClusterSetBinding
metadata:
  name: edge
  namespace: policies
spec:
  clusterSet: edge
---
apiVersion: cluster.open-cluster-management.io/v1beta1
kind: Placement
metadata:
  name: north
  namespace: policies
spec:
  predicates:
    - requiredClusterSelector:
        labelSelector:
          matchLabels:
            region: north

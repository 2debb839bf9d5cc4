apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: muster-hub-decide
rules:
  - apiGroups: [cluster.open-cluster-management.io]
    resources: [managedclustersets, managedclustersetbindings]
    verbs: [get, list, watch]
  - {apiGroups: [cluster.open-cluster-management.io], resources: [placementdecisions], verbs: [create, delete]}
  - apiGroups: [cluster.open-cluster-management.io]
    resources: [placements/status, placements/finalizers, placementdecisions/status]
    verbs: [update]
  - {apiGroups: [apps.open-cluster-management.io], resources: [placementrules/status], verbs: [update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: muster-hub-decide
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: muster-hub-decide}
subjects:
  - {kind: ServiceAccount, name: muster-hub, namespace: muster}

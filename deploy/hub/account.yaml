apiVersion: v1
kind: ServiceAccount
metadata:
  name: muster-hub
  namespace: muster
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: muster-hub-lease
  namespace: muster
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [muster-hub], verbs: [get, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: muster-hub-lease
  namespace: muster
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: muster-hub-lease}
subjects:
  - {kind: ServiceAccount, name: muster-hub, namespace: muster}

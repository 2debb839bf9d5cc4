# All that an agent may do on the hub: read its own cluster's policies and key, and write those policies' status.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: muster-agent
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: muster-agent
rules:
  - {apiGroups: [policy.open-cluster-management.io], resources: [policies], verbs: [get, list, watch]}
  - {apiGroups: [policy.open-cluster-management.io], resources: [policies/status], verbs: [update]}
  - {apiGroups: [""], resources: [secrets], resourceNames: [policy-encryption-key], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: muster-agent
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: muster-agent}
subjects:
  - {kind: ServiceAccount, name: muster-agent}

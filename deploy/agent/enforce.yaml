# What policies may enforce. Add the kinds that yours need, or leave this file out for an agent that only informs.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: muster-agent-enforce
rules:
  - apiGroups: [""]
    resources: [configmaps, limitranges, namespaces, resourcequotas, secrets, serviceaccounts, services]
    verbs: [create, update, delete]
  - {apiGroups: [networking.k8s.io], resources: [networkpolicies], verbs: [create, update, delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: muster-agent-enforce
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: muster-agent-enforce}
subjects:
  - {kind: ServiceAccount, name: muster-agent, namespace: muster}

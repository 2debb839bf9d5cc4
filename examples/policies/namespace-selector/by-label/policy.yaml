# Every term must hold, so this selects test2.
apiVersion: policy.open-cluster-management.io/v1
kind: ConfigurationPolicy
metadata:
  name: by-label
spec:
  remediationAction: inform
  namespaceSelector:
    matchLabels:
      name: test2
    matchExpressions:
      - {key: name, operator: In, values: [test1, test2]}
  object-templates:
    - complianceType: musthave
      objectDefinition:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: settings

# Patterns alone: this selects test3 and test5.
apiVersion: policy.open-cluster-management.io/v1
kind: ConfigurationPolicy
metadata:
  name: by-name
spec:
  remediationAction: inform
  namespaceSelector:
    include: ["test[3-5]"]
    exclude: [test4]
  object-templates:
    - complianceType: musthave
      objectDefinition:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: settings

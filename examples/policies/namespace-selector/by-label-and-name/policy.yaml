# With labels and no include, every name is included: this selects test1, test4 and test5.
apiVersion: policy.open-cluster-management.io/v1
kind: ConfigurationPolicy
metadata:
  name: by-label-and-name
spec:
  remediationAction: inform
  namespaceSelector:
    matchLabels:
      all: namespaces
    exclude: ["test[2-3]"]
  object-templates:
    - complianceType: musthave
      objectDefinition:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: settings

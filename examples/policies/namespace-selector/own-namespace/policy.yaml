# The selector takes all five, but an object that names its namespace ignores it.
apiVersion: policy.open-cluster-management.io/v1
kind: ConfigurationPolicy
metadata:
  name: own-namespace
spec:
  remediationAction: inform
  namespaceSelector:
    include: ["test?"]
    matchExpressions:
      - {key: all, operator: Exists}
  object-templates:
    - complianceType: musthave
      objectDefinition:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: settings
          namespace: this-other-namespace

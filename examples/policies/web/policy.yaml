apiVersion: policy.open-cluster-management.io/v1
kind: Policy
metadata:
  name: web
  namespace: policies
spec:
  disabled: false
  remediationAction: inform
  policy-templates:
    - objectDefinition:
        apiVersion: policy.open-cluster-management.io/v1
        kind: ConfigurationPolicy
        metadata:
          name: web-service
        spec:
          severity: medium
          namespaceSelector:
            matchLabels:
              tier: web
          object-templates:
            - complianceType: musthave
              objectDefinition:
                apiVersion: v1
                kind: Service
                metadata:
                  name: web
                spec:
                  type: ClusterIP

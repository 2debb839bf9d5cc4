apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: policysets.policy.open-cluster-management.io
spec:
  group: policy.open-cluster-management.io
  scope: Namespaced
  names: {kind: PolicySet, plural: policysets}
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Compliance, type: string, jsonPath: .status.compliant}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [policies]
              properties:
                description: {type: string}
                policies: {type: array, items: {type: string}}
                exclusions:
                  type: array
                  items:
                    type: object
                    required: [policyName]
                    properties:
                      policyName: {type: string}
                      clusterNames: {type: array, items: {type: string}}
                      reason: {type: string}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}

apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: policies.policy.open-cluster-management.io
spec:
  group: policy.open-cluster-management.io
  scope: Namespaced
  names: {kind: Policy, plural: policies, shortNames: [plc]}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Action, type: string, jsonPath: .spec.remediationAction}
        - {name: Compliance, type: string, jsonPath: .status.compliant}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [policy-templates]
              properties:
                disabled: {type: boolean, default: false}
                copyPolicyMetadata: {type: boolean}
                remediationAction: {type: string, enum: [inform, Inform, enforce, Enforce]}
                dependencies:
                  type: array
                  items:
                    type: object
                    required: [name, compliance]
                    properties:
                      apiVersion: {type: string}
                      kind: {type: string}
                      name: {type: string}
                      namespace: {type: string}
                      compliance: {type: string, enum: [Compliant, Pending, NonCompliant]}
                hubTemplateOptions:
                  type: object
                  properties:
                    serviceAccountName: {type: string}
                policy-templates:
                  type: array
                  items:
                    type: object
                    required: [objectDefinition]
                    properties:
                      objectDefinition: {type: object, x-kubernetes-preserve-unknown-fields: true}
                      extraDependencies:
                        type: array
                        items:
                          type: object
                          required: [name, compliance]
                          properties:
                            apiVersion: {type: string}
                            kind: {type: string}
                            name: {type: string}
                            namespace: {type: string}
                            compliance: {type: string, enum: [Compliant, Pending, NonCompliant]}
                      ignorePending: {type: boolean}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}

apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: configurationpolicies.policy.open-cluster-management.io
  labels: {policy.open-cluster-management.io/policy-type: template}
spec:
  group: policy.open-cluster-management.io
  scope: Namespaced
  names: {kind: ConfigurationPolicy, plural: configurationpolicies}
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
          properties:
            spec:
              type: object
              properties:
                remediationAction: {type: string, enum: [inform, Inform, enforce, Enforce], default: inform}
                severity:
                  type: string
                  enum: [low, Low, medium, Medium, high, High, critical, Critical]
                pruneObjectBehavior: {type: string, enum: [None, DeleteIfCreated, DeleteAll], default: None}
                namespaceSelector:
                  type: object
                  properties:
                    include: {type: array, items: {type: string}}
                    exclude: {type: array, items: {type: string}}
                    matchLabels: {type: object, additionalProperties: {type: string}}
                    matchExpressions:
                      type: array
                      items:
                        type: object
                        required: [key, operator]
                        properties:
                          key: {type: string}
                          operator: {type: string}
                          values: {type: array, items: {type: string}}
                    terminatingInclusion: {type: string, enum: [Default, IfMatch, Never]}
                evaluationInterval:
                  type: object
                  properties:
                    compliant: {type: string, pattern: '^(never|watch|([0-9]+(\.[0-9]+)?(h|m|s|ms|us|ns))+)$'}
                    noncompliant: {type: string, pattern: '^(never|watch|([0-9]+(\.[0-9]+)?(h|m|s|ms|us|ns))+)$'}
                customMessage:
                  type: object
                  properties:
                    compliant: {type: string}
                    noncompliant: {type: string}
                object-templates-raw: {type: string}
                object-templates:
                  type: array
                  items:
                    type: object
                    required: [complianceType, objectDefinition]
                    properties:
                      complianceType:
                        type: string
                        enum: [musthave, Musthave, MustHave, mustonlyhave, Mustonlyhave, MustOnlyHave, mustnothave, Mustnothave,
                          MustNotHave]
                      metadataComplianceType:
                        type: string
                        enum: [musthave, Musthave, MustHave, mustonlyhave, Mustonlyhave, MustOnlyHave]
                      objectDefinition: {type: object, x-kubernetes-preserve-unknown-fields: true}
                      objectSelector:
                        type: object
                        properties:
                          matchLabels: {type: object, additionalProperties: {type: string}}
                          matchExpressions:
                            type: array
                            items:
                              type: object
                              required: [key, operator]
                              properties:
                                key: {type: string}
                                operator: {type: string}
                                values: {type: array, items: {type: string}}
                      recordDiff: {type: string, enum: [InStatus, Log, None]}
                      recreateOption: {type: string, enum: [None, IfRequired, Always], default: None}
              not: {required: [object-templates, object-templates-raw]}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}

apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: policyautomations.policy.open-cluster-management.io
spec:
  group: policy.open-cluster-management.io
  scope: Namespaced
  names: {kind: PolicyAutomation, plural: policyautomations}
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Policy, type: string, jsonPath: .spec.policyRef}
        - {name: Mode, type: string, jsonPath: .spec.mode}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [policyRef, mode, automationDef]
              properties:
                policyRef: {type: string}
                mode: {type: string, enum: [once, everyEvent, disabled]}
                eventHook: {type: string, enum: [noncompliant]}
                delayAfterRunSeconds: {type: integer, minimum: 0}
                rescanAfter: {type: string}
                policyViolationContextLimit: {type: integer, minimum: 0}
                automationDef:
                  type: object
                  required: [name]
                  properties:
                    name: {type: string}
                    secret: {type: string}
                    type: {type: string}
                    jobTtl: {type: integer, minimum: 0}
                    extra_vars: {type: object, x-kubernetes-preserve-unknown-fields: true}
                    policyViolationsLimit: {type: integer, minimum: 0}
                    policyViolationContextLimit: {type: integer, minimum: 0}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}

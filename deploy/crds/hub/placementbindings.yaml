apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: placementbindings.policy.open-cluster-management.io
spec:
  group: policy.open-cluster-management.io
  scope: Namespaced
  names: {kind: PlacementBinding, plural: placementbindings}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          required: [placementRef, subjects]
          properties:
            placementRef:
              type: object
              required: [apiGroup, kind, name]
              properties:
                apiGroup: {type: string}
                kind: {type: string, enum: [Placement, PlacementRule]}
                name: {type: string}
            subjects:
              type: array
              items:
                type: object
                required: [apiGroup, kind, name]
                properties:
                  apiGroup: {type: string}
                  kind: {type: string, enum: [Policy, PolicySet]}
                  name: {type: string}
            subFilter: {type: string, enum: [restricted]}
            bindingOverrides:
              type: object
              properties:
                remediationAction: {type: string, enum: [enforce, Enforce]}

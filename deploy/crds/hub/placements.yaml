apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: placements.cluster.open-cluster-management.io
spec:
  group: cluster.open-cluster-management.io
  scope: Namespaced
  names: {kind: Placement, plural: placements}
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Selected, type: string, jsonPath: .status.numberOfSelectedClusters}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                clusterSets: {type: array, items: {type: string}}
                numberOfClusters: {type: integer, minimum: 0}
                predicates:
                  type: array
                  items:
                    type: object
                    properties:
                      requiredClusterSelector:
                        type: object
                        properties:
                          labelSelector:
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
                          claimSelector:
                            type: object
                            properties:
                              matchExpressions:
                                type: array
                                items:
                                  type: object
                                  required: [key, operator]
                                  properties:
                                    key: {type: string}
                                    operator: {type: string}
                                    values: {type: array, items: {type: string}}
                          celSelector:
                            type: object
                            properties:
                              celExpressions: {type: array, items: {type: string}}
                tolerations:
                  type: array
                  items:
                    type: object
                    properties:
                      key: {type: string}
                      operator: {type: string, enum: [Equal, Exists]}
                      value: {type: string}
                      effect: {type: string, enum: [NoSelect, PreferNoSelect, NoSelectIfNew]}
                      tolerationSeconds: {type: integer, minimum: 0}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}

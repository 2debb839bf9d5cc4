apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: backups.example.com
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Backup, plural: backups}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [volume, every, keepFor]
              properties:
                volume:
                  type: string
                  maxLength: 253
                  x-kubernetes-validations:
                    - {rule: self == oldSelf, message: is immutable}
                every: {type: string, format: duration}
                keepFor: {type: string, format: duration}
              x-kubernetes-validations:
                - rule: self.keepFor > self.every
                  fieldPath: .keepFor
                  message: a backup must be kept until the next one is made

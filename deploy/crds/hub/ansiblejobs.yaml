apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ansiblejobs.tower.ansible.com
spec:
  group: tower.ansible.com
  scope: Namespaced
  names: {kind: AnsibleJob, plural: ansiblejobs}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Result, type: string, jsonPath: .status.ansibleJobResult.status}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                job_template_name: {type: string}
                workflow_template_name: {type: string}
                tower_auth_secret: {type: string}
                job_ttl: {type: integer}
                extra_vars: {type: object, x-kubernetes-preserve-unknown-fields: true}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}

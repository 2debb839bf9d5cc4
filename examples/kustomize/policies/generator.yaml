apiVersion: policy.open-cluster-management.io/v1
kind: PolicyGenerator
metadata:
  name: shop
policyDefaults:
  namespace: policies
  placement:
    labelSelector:
      environment: edge
policies:
  - name: shop-quota
    remediationAction: enforce
    manifests:
      - path: quota.yaml
        patches:
          - spec:
              hard:
                pods: "20"

namespace: production
resources:
  - ../../base
components:
  - ../../components/monitoring
replicas:
  - name: shop
    count: 3
patches:
  - path: resources.yaml

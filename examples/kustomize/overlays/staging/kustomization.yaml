namespace: staging
resources:
  - ../../base
images:
  - name: registry.example.com/shop
    newTag: 1.5.0-rc.1
configMapGenerator:
  - name: shop
    behavior: merge
    literals:
      - LOG_LEVEL=debug

generators:
  - edge-2.yaml

version: 1
# What the clusters run, and what they will be upgraded to.
targets: [openshift-4.18, openshift-4.20]
charts:
  - path: charts/cache
    values: [charts/cache-production.yaml]
    releaseName: shop
    namespace: production

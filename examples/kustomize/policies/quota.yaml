apiVersion: v1
kind: ResourceQuota
metadata:
  name: shop
  namespace: production
spec:
  hard:
    pods: "10"
    requests.memory: 4Gi

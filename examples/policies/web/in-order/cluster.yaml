apiVersion: v1
kind: Namespace
metadata:
  name: shop
  labels:
    tier: web
---
apiVersion: v1
kind: Service
metadata:
  name: web
  namespace: shop
spec:
  type: ClusterIP
  ports:
    - port: 80

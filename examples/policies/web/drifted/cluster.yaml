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
  type: NodePort
  ports:
    - port: 80

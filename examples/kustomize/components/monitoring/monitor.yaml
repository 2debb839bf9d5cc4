apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: shop
spec:
  selector:
    matchLabels:
      app: shop
  podMetricsEndpoints:
    - port: http

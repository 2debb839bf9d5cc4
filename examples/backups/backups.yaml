apiVersion: example.com/v1
kind: Backup
metadata: {name: orders, namespace: production}
spec:
  volume: orders
  every: 1h
  keepFor: 72h
---
# A mistake on purpose, which only the definition's CEL rule catches.
apiVersion: example.com/v1
kind: Backup
metadata: {name: invoices, namespace: production}
spec:
  volume: invoices
  every: 24h
  keepFor: 12h

image: registry.example.com/shop/cache
replicas: 1
port: 6379
resources:
  requests: {cpu: 100m, memory: 128Mi}
  limits: {memory: 256Mi}

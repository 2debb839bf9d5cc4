# Typical mistakes. The API server refuses each of these objects.
apiVersion: v1
kind: Pod
metadata:
  name: debug
spec:
  containers:
    - name: shell
      image: busybox:1.37
      imagePullPolcy: Always
      env:
        - name: VERBOSE
          value: yes
      nodeSelector: {disk: ssd}
---
apiVersion: batch/v1beta1
kind: CronJob
metadata:
  name: report
spec:
  schedule: 0 6 * * *
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cart
spec:
  selector:
    matchLabels: {app: cart}
  template:
    metadata:
      labels: {app: basket}
    spec:
      containers:
        - name: cart
          image: registry.example.com/shop/cart:2.0.1

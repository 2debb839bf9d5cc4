apiVersion: apps/v1
kind: Deployment
metadata:
  name: muster-hub
  namespace: muster
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: muster-hub}
  template:
    metadata:
      labels: {app.kubernetes.io/name: muster-hub}
    spec:
      serviceAccountName: muster-hub
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: hub
          image: muster
          args:
            - hub
            - --metrics-bind-address=:8383
          ports:
            - {name: metrics, containerPort: 8383}
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
          resources:
            requests: {cpu: 10m, memory: 64Mi}
            limits: {memory: 256Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {medium: Memory}}

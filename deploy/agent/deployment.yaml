apiVersion: apps/v1
kind: Deployment
metadata:
  name: muster-agent
  namespace: muster
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: muster-agent}
  template:
    metadata:
      labels: {app.kubernetes.io/name: muster-agent}
    spec:
      serviceAccountName: muster-agent
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: agent
          image: muster
          args:
            - agent
            - --metrics-bind-address=:8383
            - --hub-kubeconfig=/etc/muster/hub/kubeconfig
            - --cluster-name=$(CLUSTER_NAME)
          env:
            - name: CLUSTER_NAME
              valueFrom:
                secretKeyRef: {name: hub-kubeconfig, key: cluster-name}
          ports:
            - {name: metrics, containerPort: 8383}
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
          resources:
            requests: {cpu: 10m, memory: 24Mi}
            limits: {memory: 128Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: hub, mountPath: /etc/muster/hub, readOnly: true}
      volumes:
        - {name: hub, secret: {secretName: hub-kubeconfig}}

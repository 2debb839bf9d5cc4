apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-cache
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {app: {{ .Release.Name }}-cache}
  template:
    metadata:
      labels: {app: {{ .Release.Name }}-cache}
    spec:
      containers:
        - name: cache
          image: {{ .Values.image }}:{{ .Chart.AppVersion }}
          ports:
            - {name: cache, containerPort: {{ .Values.port }}}
          resources: {{- toYaml .Values.resources | nindent 12 }}

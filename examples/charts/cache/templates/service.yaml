apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-cache
spec:
  selector: {app: {{ .Release.Name }}-cache}
  ports:
    - {port: {{ .Values.port }}, targetPort: cache}

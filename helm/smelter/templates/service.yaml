apiVersion: v1
kind: Service
metadata:
  name: {{ include "smelter.name" . }}
  labels: {{- include "smelter.labels" . | nindent 4 }}
  annotations: {{ toJson .Values.service.annotations }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "smelter.selector" . | nindent 4 }}
  ports:
    - {name: http, port: {{ int .Values.service.port }}, targetPort: http}

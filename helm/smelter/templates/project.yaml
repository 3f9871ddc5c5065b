{{- with .Values.project.files }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "smelter.name" $ }}-project
  labels: {{- include "smelter.labels" $ | nindent 4 }}
data:
  {{- range $path, $text := . }}
  {{ include "smelter.fileKey" $path | quote }}: {{ quote $text }}
  {{- end }}
{{- end }}

{{- if not .Values.tokenSecret }}
{{- $name := include "smelter.tokenSecret" . }}
{{- /* An upgrade keeps the secrets that are there. */}}
{{- $kept := (lookup "v1" "Secret" .Release.Namespace $name).data | default dict }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  labels: {{- include "smelter.labels" . | nindent 4 }}
data:
  {{- range $token, $role := .Values.tokens }}
  {{ quote $token }}: {{ get $kept $token | default (randAlphaNum 40 | b64enc) | quote }}
  {{- end }}
{{- end }}

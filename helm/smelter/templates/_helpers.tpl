{{/* Short enough for a CronJob's name after it. The hash keeps long names apart. */}}
{{- define "smelter.name" -}}
{{- $name := contains "smelter" .Release.Name | ternary .Release.Name (printf "%s-smelter" .Release.Name) -}}
{{- gt (len $name) 27 | ternary (printf "%s-%s" (trunc 20 $name) (sha256sum $name | trunc 6)) $name -}}
{{- end }}

{{- define "smelter.release" -}}
app.kubernetes.io/name: smelter
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "smelter.labels" -}}
{{ include "smelter.release" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* The service's pods, and not the CronJobs'. */}}
{{- define "smelter.selector" -}}
{{ include "smelter.release" . }}
app.kubernetes.io/component: service
{{- end }}

{{/* For commands and variables, in which Kubernetes would expand $(NAME) and halve $$. */}}
{{- define "smelter.literal" -}}
{{- replace "$" "$$" . | toJson -}}
{{- end }}

{{/* A ConfigMap's key has no slash, and few other signs. */}}
{{- define "smelter.fileKey" -}}
{{- printf "%s-%s" (regexReplaceAll "[^A-Za-z0-9._-]" . "_" | trunc 200) (sha256sum . | trunc 8) -}}
{{- end }}

{{- define "smelter.tokenSecret" -}}
{{- .Values.tokenSecret | default (printf "%s-tokens" (include "smelter.name" .)) -}}
{{- end }}

{{- define "smelter.pod" -}}
automountServiceAccountToken: false
{{- /* A Service named smelter would set SMELTER_PORT to a URL. */}}
enableServiceLinks: false
securityContext: {{ toJson .Values.podSecurityContext }}
{{- range $field, $value := pick .Values "serviceAccountName" "nodeSelector" "tolerations" "affinity" }}
{{- with $value }}
{{ $field }}: {{ toJson . }}
{{- end }}
{{- end }}
{{- with .Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- end }}

{{- define "smelter.container" -}}
image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  readOnlyRootFilesystem: true
  allowPrivilegeEscalation: false
  capabilities: {drop: [ALL]}
{{- end }}

{{- /* Values that the schema allows one by one, but that would not work. */}}
{{- if and (not .Values.warehouse.url) (gt (int .Values.replicas) 1) }}
{{- fail "Only one process can open a DuckDB file. Set replicas to 1, or warehouse.url to SQL Server or PostgreSQL." }}
{{- end }}
{{- if regexMatch "(?i)(password|pwd|secret|accessToken)\\s*=" .Values.warehouse.url }}
{{- fail "warehouse.url shows in the Deployment. Put the password in one of envSecrets, as SMELTER_WAREHOUSE_PASSWORD." }}
{{- end }}
{{- if and .Values.project.files .Values.project.configMap }}
{{- fail "Set project.files or project.configMap, not both." }}
{{- end }}
{{- if ne (empty .Values.project.configMap) (empty .Values.project.paths) }}
{{- fail "project.configMap and project.paths go together: a ConfigMap's keys cannot name folders." }}
{{- end }}
{{- range $name := list "HOST" "PORT" "PROJECT" "DATA" "WAREHOUSE" "TOKENS" "DRAIN_SECONDS" }}
{{- if hasKey $.Values.env (print "SMELTER_" $name) }}
{{- fail (printf "The chart sets SMELTER_%s from its other values. Take it out of env." $name) }}
{{- end }}
{{- end }}
{{- if and .Values.cronJobs (not (has (get .Values.tokens .Values.cronJobPods.token) (list "operator" "data"))) }}
{{- fail "cronJobPods.token must name one of tokens whose role is operator or data." }}
{{- end }}
{{- if and .Values.serviceMonitor.enabled (not (hasKey .Values.tokens .Values.serviceMonitor.token)) }}
{{- fail "serviceMonitor.token must name one of tokens." }}
{{- end }}

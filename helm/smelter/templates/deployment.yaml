{{- $name := include "smelter.name" . }}
{{- $embedded := not .Values.warehouse.url }}
{{- $project := .Values.project }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  labels: {{- include "smelter.labels" . | nindent 4 }}
spec:
  replicas: {{ int .Values.replicas }}
  strategy:
    {{- if $embedded }}
    # The old pod has to let go of the file first.
    type: Recreate
    {{- else }}
    type: RollingUpdate
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
    {{- end }}
  selector:
    matchLabels: {{- include "smelter.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{ merge (include "smelter.selector" . | fromYaml) .Values.podLabels | toJson }}
      annotations: {{ toJson .Values.podAnnotations }}
    spec:
      {{- include "smelter.pod" . | nindent 6 }}
      # The pause before the signal, the drain, the 15 seconds in which Smelter then exits, and five to spare.
      terminationGracePeriodSeconds: {{ add 5 .Values.drainSeconds 15 5 }}
      containers:
        - name: smelter
          {{- include "smelter.container" . | nindent 10 }}
          args: [serve]
          ports:
            - {name: http, containerPort: 8080}
          {{- with .Values.envSecrets }}
          envFrom:
            {{- range . }}
            - secretRef: {name: {{ quote . }}}
            {{- end }}
          {{- end }}
          env:
            - {name: SMELTER_HOST, value: 0.0.0.0}
            - {name: SMELTER_PORT, value: "8080"}
            - {name: SMELTER_PROJECT, value: /project}
            - {name: SMELTER_DATA, value: /data}
            - name: SMELTER_WAREHOUSE
              value: {{ include "smelter.literal" (.Values.warehouse.url | default "/warehouse/warehouse.duckdb") }}
            - {name: SMELTER_DRAIN_SECONDS, value: {{ int .Values.drainSeconds | quote }}}
            {{- $entries := list }}
            {{- range $token, $role := .Values.tokens }}
            {{- $variable := print "SMELTER_TOKEN_" (upper $token | replace "-" "_") }}
            {{- $entries = append $entries (printf "%s:%s:$(%s)" $token $role $variable) }}
            - name: {{ $variable }}
              valueFrom:
                secretKeyRef: {name: {{ include "smelter.tokenSecret" $ | quote }}, key: {{ quote $token }}}
            {{- end }}
            - {name: SMELTER_TOKENS, value: {{ join "," $entries | quote }}}
            {{- range $variable, $value := .Values.env }}
            - {name: {{ quote $variable }}, value: {{ include "smelter.literal" $value }}}
            {{- end }}
          resources: {{ toJson .Values.resources }}
          # Ten minutes, for a migration, or for DuckDB to replay its log after a crash.
          startupProbe:
            httpGet: {path: /q/health/live, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /q/health/live, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /q/health/ready, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
          lifecycle:
            # Requests keep coming until the Service has heard that the pod is leaving.
            preStop:
              exec: {command: [sleep, "5"]}
          volumeMounts:
            - {name: scratch, mountPath: /tmp}
            {{- if $embedded }}
            - {name: warehouse, mountPath: /warehouse}
            {{- end }}
            {{- if or $project.files $project.configMap }}
            - {name: project, mountPath: /project, readOnly: true}
            {{- end }}
            {{- if .Values.data }}
            - {name: data, mountPath: /data, readOnly: true}
            {{- end }}
      volumes:
        {{- /* Helm merges a chosen source with the default one. */}}
        - {{ merge (dict "name" "scratch") (omit .Values.scratch "emptyDir" | default .Values.scratch) | toJson }}
        {{- if $embedded }}
        - name: warehouse
          persistentVolumeClaim:
            claimName: {{ .Values.warehouse.volume.existingClaim | default (print $name "-warehouse") | quote }}
        {{- end }}
        {{- if or $project.files $project.configMap }}
        - name: project
          configMap:
            name: {{ $project.configMap | default (print $name "-project") | quote }}
            items:
              {{- range $path, $text := $project.files }}
              - {key: {{ include "smelter.fileKey" $path | quote }}, path: {{ toJson $path }}}
              {{- end }}
              {{- range $key, $path := $project.paths }}
              - {key: {{ quote $key }}, path: {{ toJson $path }}}
              {{- end }}
        {{- end }}
        {{- with .Values.data }}
        - {{ merge (dict "name" "data") . | toJson }}
        {{- end }}

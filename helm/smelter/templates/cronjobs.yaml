{{- range $name, $job := .Values.cronJobs }}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: {{ include "smelter.name" $ }}-{{ $name }}
  labels: {{- include "smelter.labels" $ | nindent 4 }}
spec:
  schedule: {{ quote $job.schedule }}
  timeZone: {{ $job.timeZone | default "Etc/UTC" | quote }}
  suspend: {{ $job.suspend | default false }}
  concurrencyPolicy: Forbid
  failedJobsHistoryLimit: 3
  jobTemplate:
    spec:
      # The script's verdicts are final. A pod that was evicted or killed is replaced, and finds the same run.
      podFailurePolicy:
        rules:
          - action: Ignore
            onPodConditions: [{type: DisruptionTarget, status: "True"}]
          - action: FailJob
            onExitCodes: {containerName: run, operator: In, values: [1, 2, 3]}
      template:
        metadata:
          {{- $labels := set (include "smelter.release" $ | fromYaml) "app.kubernetes.io/component" "cron" }}
          labels: {{ merge $labels $.Values.podLabels | toJson }}
          annotations: {{ toJson $.Values.podAnnotations }}
        spec:
          {{- include "smelter.pod" $ | nindent 10 }}
          restartPolicy: Never
          containers:
            - name: run
              {{- include "smelter.container" $ | nindent 14 }}
              command: [sh, -c, {{ include "smelter.literal" ($.Files.Get "files/start-run.sh") }}]
              env:
                - name: SERVICE_URL
                  value: http://{{ include "smelter.name" $ }}:{{ int $.Values.service.port }}
                - name: RUN_OPTIONS
                  value: {{ include "smelter.literal" ($job.run | default dict | toJson) }}
                - name: GIVE_UP_AFTER_SECONDS
                  value: {{ int $.Values.cronJobPods.giveUpAfterSeconds | quote }}
                # Not the Job's name, which a Job made by hand may have had before.
                - name: JOB_UID
                  valueFrom:
                    fieldRef: {fieldPath: "metadata.labels['batch.kubernetes.io/controller-uid']"}
                - name: TOKEN
                  valueFrom:
                    secretKeyRef:
                      name: {{ include "smelter.tokenSecret" $ | quote }}
                      key: {{ quote $.Values.cronJobPods.token }}
              resources: {{ toJson $.Values.cronJobPods.resources }}
              volumeMounts:
                - {name: scratch, mountPath: /tmp}
          volumes:
            - {name: scratch, emptyDir: {}}
{{- end }}

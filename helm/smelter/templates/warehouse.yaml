{{- if not (or .Values.warehouse.url .Values.warehouse.volume.existingClaim) }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ include "smelter.name" . }}-warehouse
  labels: {{- include "smelter.labels" . | nindent 4 }}
  annotations:
    # The warehouse outlives the release.
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteOnce]
  {{- with .Values.warehouse.volume.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: {storage: {{ .Values.warehouse.volume.size }}}
{{- end }}

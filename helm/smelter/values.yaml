# docs/kubernetes.md explains these.

image:
  # Your build of src/main/docker/Dockerfile, or an image that is based on it.
  repository: smelter
  # Default: the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  # Names of Secrets.
  pullSecrets: []

# With neither files nor configMap, the project is the image's /project.
project:
  # Text by path, such as bronze/orders.yaml. The chart makes the ConfigMap.
  files: {}
  # Or a ConfigMap of your own, and the path of each of its keys.
  configMap: ""
  paths: {}

# Any volume source, such as {persistentVolumeClaim: {claimName: exports}}. It is mounted read-only, as the root of
# `file:` paths. Without one, that is the image's /data.
data: {}

warehouse:
  # A jdbc:sqlserver: or jdbc:postgresql: URL, without its password. Without one, the warehouse is a DuckDB file on this volume:
  url: ""
  volume:
    size: 10Gi
    storageClass: ""
    existingClaim: ""

# More than one needs a server.
replicas: 1

# How long running loads may go on after a pod is told to stop.
drainSeconds: 20

# The role of each token, by name.
tokens:
  admin: data
  cron: operator
  prometheus: viewer
# A Secret with a key for each of those names. Without one, the chart makes random secrets.
tokenSecret: ""

# Variables, for the project's ${VAR} and for Smelter. Values are text, so quote numbers.
env:
  SMELTER_LOG_FORMAT: json
# Names of Secrets whose keys become variables, such as SMELTER_WAREHOUSE_PASSWORD and SMELTER_MASK_KEY.
envSecrets: []

# The heap and DuckDB's memory follow the limit.
resources:
  requests: {cpu: 500m, memory: 2Gi}
  limits: {memory: 2Gi}

# The volume at /tmp, for uploads, downloads and exports on their way.
scratch:
  emptyDir: {}

# By name:
#   nightly:
#     schedule: "0 2 * * *"
#     timeZone: Europe/Berlin                 # default: Etc/UTC
#     run: {select: [gold], upstream: true}   # the body of POST /api/runs; default: everything
#     suspend: false
cronJobs: {}
cronJobPods:
  token: cron
  # How long the service may say nothing of the run before the Job fails.
  giveUpAfterSeconds: 3600
  resources:
    requests: {cpu: 10m, memory: 32Mi}
    limits: {memory: 64Mi}

service:
  type: ClusterIP
  port: 8080
  annotations: {}

ingress:
  enabled: false
  className: ""
  host: ""
  # A Secret with the host's certificate.
  tlsSecret: ""
  annotations: {}

# These two need the Prometheus Operator. Their labels are what your Prometheus selects by.
serviceMonitor:
  enabled: false
  token: prometheus
  interval: 30s
  labels: {}
prometheusRule:
  enabled: false
  labels: {}

# A ConfigMap for Grafana's dashboard sidecar.
dashboard:
  enabled: false
  labels: {grafana_dashboard: "1"}

# For the service's pods and the CronJobs' alike.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
serviceAccountName: ""
podLabels: {}
podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}

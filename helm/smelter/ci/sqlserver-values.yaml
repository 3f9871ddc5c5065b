# Three pods on SQL Server, with all that is optional.
warehouse:
  url: jdbc:sqlserver://sql.example.com:1433;databaseName=dw
replicas: 3
image: {pullSecrets: [registry]}
project:
  configMap: project
  paths: {orders: bronze/orders.yaml}
tokenSecret: tokens
envSecrets: [passwords]
env: {SMELTER_WORKERS: "8"}
scratch:
  ephemeral:
    volumeClaimTemplate:
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 20Gi}}
cronJobs:
  nightly: {schedule: "0 2 * * *", timeZone: Europe/Berlin}
  hourly: {schedule: "@hourly", suspend: true, run: {select: [bronze], onlyChanged: true}}
ingress: {enabled: true, className: traefik, host: smelter.example.com, tlsSecret: certificate}
serviceMonitor: {enabled: true, labels: {release: prometheus}}
prometheusRule: {enabled: true}
dashboard: {enabled: true}
podLabels: {team: data}
nodeSelector: {kubernetes.io/os: linux}
tolerations: [{key: batch, operator: Exists}]

# One pod on DuckDB, with the project in a ConfigMap.
project:
  files:
    smelter.yaml: "params: {note: {type: text, default: none}}"
    bronze/crm/orders.yaml: "source: {file: orders.csv}"
    silver/notes.sql: select @note as note
data:
  persistentVolumeClaim: {claimName: exports, readOnly: true}
cronJobs:
  nightly:
    schedule: "0 2 * * *"
    run:
      select: [silver.notes]
      params:
        note: |-
          it's "$(TOKEN)" $$ $TOKEN `id` {{ .Release.Name }} \n é
          ; exit 0

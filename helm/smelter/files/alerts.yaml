# Only 'critical' should wake somebody. docs/monitoring.md says what to do about each alert.
# Replicas are taken together, by namespace and job, so that a restart neither raises nor ends an alert.
groups:
  - name: smelter
    rules:
      - alert: SmelterDown
        expr: |
          group by (namespace, job) (max_over_time(smelter_workers[1d]))
          unless group by (namespace, job) (smelter_workers)
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: No replica of Smelter has answered for 10 minutes.
          description: Nothing is being loaded. See whether the service runs, and whether Prometheus has a valid token.

      - alert: SmelterWarehouseUnreachable
        expr: max by (namespace, job) (smelter_warehouse_up) == 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: No replica of Smelter has reached the warehouse for 10 minutes.
          description: The log has the cause. Queued runs go on by themselves once the warehouse is back.

      - alert: SmelterTableFailing
        expr: max by (namespace, job, table) (last_over_time(smelter_table_failing[5m])) == 1
        for: 30m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.table }} failed to load, and has not loaded in the 30 minutes since."
          description: "GET /api/tables/{{ $labels.table }} has the error. The alert ends with the table's next success."

      - alert: SmelterQueueStuck
        expr: |
          max by (namespace, job) (smelter_runs_queued) > 0
          and max by (namespace, job) (smelter_workers_busy) == 0
          and max by (namespace, job) (smelter_warehouse_up) == 1
          and max by (namespace, job) (smelter_runs_running) == 0
          and sum by (namespace, job) (increase(smelter_runs_total[5m])) == 0
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: Runs have been queued for 15 minutes, and nothing is working on them.
          description: See the log, then restart the service. It takes the queue up again.

      - alert: SmelterLoadFailed
        expr: sum by (namespace, job, table) (increase(smelter_steps_total{outcome="failed"}[1h])) > 0
        labels: {severity: warning}
        annotations:
          summary: "A load of {{ $labels.table }}, or a push to it, failed in the last hour."
          description: "GET /api/runs?status=failed&table={{ $labels.table }} lists the runs."

      # Only of tables that load often: a weekly or one-off table is not late after a day.
      - alert: SmelterTableStale
        expr: |
          time() - max by (namespace, job, table) (smelter_table_last_success_timestamp_seconds) > 26 * 3600
          and changes(max by (namespace, job, table) (smelter_table_last_success_timestamp_seconds)[7d:1h]) >= 3
          unless max by (namespace, job, table) (smelter_table_failing) == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.table }} has not loaded for {{ $value | humanizeDuration }}."
          description: Its schedule or CronJob has not started it, or a table that it reads is failing.

      - alert: SmelterProjectInvalid
        expr: min by (namespace, job) (smelter_project_valid) == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The project has had a problem for 15 minutes, so no new run can start.
          description: GET /api/tables, or smelter check, names the file and the line.

      - alert: SmelterPoolExhausted
        expr: max by (namespace, job) (smelter_pool_waiting and smelter_warehouse_up == 1) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Smelter has been short of connections for 15 minutes.
          description: Look for a session in the warehouse that blocks the tables in etl.

# promtool test rules src/test/prometheus/alerts-test.yaml
rule_files: [../../../helm/smelter/files/alerts.yaml]
evaluation_interval: 5m
tests:
  - name: a restart, a short outage and a failure that is soon mended wake nobody
    interval: 1m
    input_series:
      - {series: 'smelter_workers{job="s",pod="old"}', values: 4x20 stale}
      - {series: 'smelter_workers{job="s",pod="new"}', values: _x26 4x100}
      - {series: 'smelter_warehouse_up{job="s",pod="new"}', values: _x26 0x5 1x95}
      - {series: 'smelter_table_failing{job="s",pod="new",table="t"}', values: _x26 1x20 0x80}
      - {series: 'smelter_runs_queued{job="s",pod="new"}', values: _x26 3x100}
      - {series: 'smelter_runs_running{job="s",pod="new"}', values: _x26 1x100}
      - {series: 'smelter_workers_busy{job="s",pod="new"}', values: _x26 1x100}
    promql_expr_test:
      - {eval_time: 2h, expr: 'count_over_time(ALERTS{alertstate="firing"}[2h])', exp_samples: []}

  - name: a failure that lasts is told through a restart, and so is a service that is gone
    interval: 1m
    input_series:
      - {series: 'smelter_steps_total{job="s",pod="old",table="t",outcome="failed"}', values: 0x4 1x15 stale}
      - {series: 'smelter_table_failing{job="s",pod="old",table="t"}', values: 0x4 1x15 stale}
      - {series: 'smelter_table_failing{job="s",pod="new",table="t"}', values: _x24 1x30}
      - {series: 'smelter_workers{job="gone"}', values: 4x10 stale}
    promql_expr_test:
      - eval_time: 40m
        expr: &firing count by (alertname, table) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="SmelterTableFailing",table="t"}', value: 1}
          - {labels: '{alertname="SmelterLoadFailed",table="t"}', value: 1}
          - {labels: '{alertname="SmelterDown"}', value: 1}

  - name: troubles of the service
    interval: 1m
    input_series:
      - {series: 'smelter_warehouse_up{job="out"}', values: 0x40}
      - {series: 'smelter_warehouse_up{job="s"}', values: 1x40}
      - {series: 'smelter_runs_queued{job="s"}', values: 2x40}
      - {series: 'smelter_runs_running{job="s"}', values: 0x40}
      - {series: 'smelter_runs_total{job="s"}', values: 9x40}
      - {series: 'smelter_workers_busy{job="s"}', values: 0x40}
      - {series: 'smelter_pool_waiting{job="s"}', values: 1x40}
      - {series: 'smelter_project_valid{job="s"}', values: 0x40}
    promql_expr_test:
      - eval_time: 30m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="SmelterWarehouseUnreachable"}', value: 1}
          - {labels: '{alertname="SmelterQueueStuck"}', value: 1}
          - {labels: '{alertname="SmelterPoolExhausted"}', value: 1}
          - {labels: '{alertname="SmelterProjectInvalid"}', value: 1}

  - name: a daily table that stops is stale, and one that was loaded once is not
    interval: 5m
    input_series:
      - series: 'smelter_table_last_success_timestamp_seconds{job="s",table="daily"}'
        values: 0x287 86400x287 172800x287 259200x400
      - {series: 'smelter_table_last_success_timestamp_seconds{job="s",table="once"}', values: 0x1300}
    promql_expr_test:
      - {eval_time: 97h, expr: *firing, exp_samples: []}
      - {eval_time: 99h, expr: *firing, exp_samples: [{labels: '{alertname="SmelterTableStale",table="daily"}', value: 1}]}

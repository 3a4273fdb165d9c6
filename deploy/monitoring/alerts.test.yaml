# An hour with only passing troubles and a standby, and then an hour in which everything is wrong.
rule_files: [alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="unstick-server"}', values: 1x59 0x60}
      - {series: 'unstick_http_requests_total{status="200"}', values: 0+60x120}
      - {series: 'unstick_http_requests_total{status="503"}', values: 0x59 0+60x60}
      - {series: 'unstick_background_failures_total{task="make reports"}', values: 0x59 0+5x60}
      - {series: 'unstick_freezes{by="server"}', values: 0x59 1x60}
      - {series: 'unstick_freezes{by="person"}', values: 1x120}
      - {series: 'unstick_remediations{state="halted"}', values: 0x59 1x60}
      - {series: 'unstick_undelivered_notices{state="waiting"}', values: 1x10 0x48 1x60}
      - {series: 'unstick_clusters{state="live"}', values: 9x120}
      - {series: 'unstick_clusters{state="stale"}', values: 1x5 0x53 1x60}
      - {series: 'unstick_truncated_findings', values: 9x5 0x53 9x60}
      - {series: 'unstick_collector_connected', values: 1x29 0x90}
      - {series: 'unstick_collector_observing', values: 1x29 0x90}
      - {series: 'unstick_collector_standing_by', values: 0x29 1x29 0x60}
    promql_expr_test:
      - expr: count(count_over_time(ALERTS{alertstate="firing"}[59m]))
        eval_time: 59m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 115m
        exp_samples:
          - {labels: '{alertname="UnstickServerDown"}', value: 1}
          - {labels: '{alertname="UnstickServerErrors"}', value: 1}
          - {labels: '{alertname="UnstickBackgroundWorkFailing"}', value: 1}
          - {labels: '{alertname="UnstickFrozenAfterRestore"}', value: 1}
          - {labels: '{alertname="UnstickRemediationHalted"}', value: 1}
          - {labels: '{alertname="UnstickNoticesUndelivered"}', value: 1}
          - {labels: '{alertname="UnstickClustersUnwatched"}', value: 1}
          - {labels: '{alertname="UnstickFindingsTruncated"}', value: 1}
          - {labels: '{alertname="UnstickCollectorNotWorking"}', value: 1}
  # Pruning is tried hourly. It fails once, and later every time.
  - interval: 1m
    input_series:
      - {series: 'unstick_background_failures_total{task="prune history"}', values: 0x59 1x299 2x59 3x59}
    promql_expr_test:
      - expr: count(count_over_time(ALERTS{alertname="UnstickPruningFailing"}[7h]))
        eval_time: 410m
        exp_samples: []
      - expr: count(ALERTS{alertname="UnstickPruningFailing", alertstate="firing"})
        eval_time: 430m
        exp_samples:
          - {labels: '{}', value: 1}

# Alerts on Unstick itself. Those on stuck objects come from its destinations.
groups:
  - name: unstick
    rules:
      - alert: UnstickServerDown
        expr: absent(up{job="unstick-server"} == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No Unstick server answers, so nothing stuck is reported.
      - alert: UnstickServerErrors
        expr: sum(rate(unstick_http_requests_total{status=~"5.."}[5m])) / sum(rate(unstick_http_requests_total[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 5% of requests fail. Check the database, and the log by request id.
      - alert: UnstickBackgroundWorkFailing
        expr: sum by (task) (increase(unstick_background_failures_total[10m])) > 3
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The server cannot {{ $labels.task }}. Its log says why.
      - alert: UnstickPruningFailing
        expr: sum by (task) (increase(unstick_background_failures_total{task=~"prune.*"}[3h])) > 1.5
        labels: {severity: warning}
        annotations:
          summary: The server cannot {{ $labels.task }}, which it tries hourly, so the database grows. Its log says why.
      - alert: UnstickFrozenAfterRestore
        expr: max(unstick_freezes{by="server"}) > 0
        labels: {severity: warning}
        annotations:
          summary: The database was restored, or may have lost commits. No remedy runs until an approver lifts the freeze.
      - alert: UnstickRemediationHalted
        expr: max(unstick_remediations{state="halted"}) > 0
        labels: {severity: warning}
        annotations:
          summary: A remediation halted on a failure. See unstick remediations.
      - alert: UnstickNoticesUndelivered
        expr: max by (state) (unstick_undelivered_notices) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Notices are {{ $labels.state }}. See unstick destinations.
      - alert: UnstickClustersUnwatched
        expr: max by (state) (unstick_clusters{state=~"stale|blind"}) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Some clusters are {{ $labels.state }}. See unstick clusters.
      - alert: UnstickFindingsTruncated
        expr: max(unstick_truncated_findings) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Some stuck objects are in no list, since a cluster is over its limit. See unstick clusters.
      - alert: UnstickCollectorNotWorking
        expr: unstick_collector_connected * unstick_collector_observing + unstick_collector_standing_by == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A collector has no session, or cannot list Pods and Jobs. Its log says why.

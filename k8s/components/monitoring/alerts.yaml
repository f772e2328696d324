# Prometheus rules. They assume no job name, and alert for each job and namespace.
groups:
  - name: dhyan
    rules:
      - alert: DhyanDown
        expr: absent(dhyan_model_info)
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: No Dhyan server can be scraped.

      - alert: DhyanErrors
        # What a caller did wrong is no error of the service, and shedding has its own alert.
        expr: |
          sum by (job, namespace) (rate(dhyan_request_duration_seconds_count{code=~"INTERNAL|UNKNOWN|UNAVAILABLE|DEADLINE_EXCEEDED"}[5m]))
            / sum by (job, namespace) (rate(dhyan_request_duration_seconds_count[5m]))
            > 0.01
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: "{{ $value | humanizePercentage }} of calls fail or pass their deadline."

      - alert: DhyanInternalError
        # A series begins with its first call, which increase() cannot see.
        expr: |
          sum by (job, namespace) (
            increase(dhyan_request_duration_seconds_count{code="INTERNAL"}[15m]) > 0
            or (
              dhyan_request_duration_seconds_count{code="INTERNAL"}
                unless dhyan_request_duration_seconds_count{code="INTERNAL"} offset 15m
            )
          )
        labels:
          severity: warning
        annotations:
          summary: A call has met a bug. The server's log has its stack.

      - alert: DhyanHighLatency
        # A stream lasts as long as its reader likes, so it is left out.
        expr: |
          histogram_quantile(0.99, sum by (job, namespace, model, le) (
            rate(dhyan_request_duration_seconds_bucket{method=~"Translate|Align", code="OK"}[5m])
          )) > 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "The p99 of {{ $labels.model }} is {{ $value | humanizeDuration }}."

      - alert: DhyanShedding
        expr: |
          sum by (job, namespace) (rate(dhyan_shed_calls_total[5m]))
            / sum by (job, namespace) (rate(dhyan_request_duration_seconds_count[5m]))
            > 0.01
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value | humanizePercentage }} of calls are refused for load."

      - alert: DhyanReloadFailing
        expr: max by (job, namespace, target) (dhyan_reload_failing) > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "The files of {{ $labels.target }} cannot be loaded, so no new server can start."

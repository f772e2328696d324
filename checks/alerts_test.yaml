# promtool test rules checks/alerts_test.yaml
rule_files: [../k8s/components/monitoring/alerts.yaml]
tests:
  - name: a healthy server with careless callers and long streams is quiet
    interval: 1m
    input_series:
      - {series: 'dhyan_model_info{model="hi-en"}', values: 1x40}
      - {series: 'dhyan_reload_failing{target="tls"}', values: 0x40}
      - {series: dhyan_shed_calls_total, values: 0+5x40}
      - {series: 'dhyan_request_duration_seconds_count{code="OK"}', values: 0+1000x40}
      - {series: 'dhyan_request_duration_seconds_count{code="INVALID_ARGUMENT"}', values: 0+200x40}
      - {series: 'dhyan_request_duration_seconds_count{code="CANCELLED"}', values: 0+200x40}
      - {series: 'dhyan_request_duration_seconds_count{code="DEADLINE_EXCEEDED"}', values: 0+5x40}
      - series: dhyan_request_duration_seconds_bucket{method="Translate", code="OK", le="1.0"}
        values: 0+995x40
      - series: dhyan_request_duration_seconds_bucket{method="Translate", code="OK", le="2.0"}
        values: 0+1000x40
      - series: dhyan_request_duration_seconds_bucket{method="Translate", code="OK", le="+Inf"}
        values: 0+1000x40
      - series: dhyan_request_duration_seconds_bucket{method="StreamTranslation", code="OK", le="+Inf"}
        values: 0+100x40
    promql_expr_test:
      - {expr: ALERTS, eval_time: 30m, exp_samples: []}

  - name: the last server goes
    interval: 1m
    input_series:
      - {series: 'dhyan_model_info{instance="a"}', values: 1x5 stale}
      - {series: 'dhyan_model_info{instance="b"}', values: 1x10 stale}
    alert_rule_test:
      - {alertname: DhyanDown, eval_time: 10m, exp_alerts: []}
      - alertname: DhyanDown
        eval_time: 14m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: No Dhyan server can be scraped.}

  - name: calls fail in one namespace
    interval: 1m
    input_series:
      - {series: 'dhyan_request_duration_seconds_count{namespace="a", code="OK"}', values: 0+950x20}
      - series: dhyan_request_duration_seconds_count{namespace="a", code="UNAVAILABLE"}
        values: 0+50x20
      - {series: 'dhyan_request_duration_seconds_count{namespace="b", code="OK"}', values: 0+9000x20}
    alert_rule_test:
      - {alertname: DhyanErrors, eval_time: 5m, exp_alerts: []}
      - alertname: DhyanErrors
        eval_time: 15m
        exp_alerts:
          - exp_labels: {namespace: a, severity: critical}
            exp_annotations: {summary: 5% of calls fail or pass their deadline.}

  - name: a first bug, and a second much later
    interval: 1m
    input_series:
      - {series: 'dhyan_request_duration_seconds_count{code="INTERNAL"}', values: _x20 1x40 2x10}
    alert_rule_test:
      - alertname: DhyanInternalError
        eval_time: 22m
        exp_alerts: &bug
          - exp_labels: {severity: warning}
            exp_annotations: {summary: A call has met a bug. The server's log has its stack.}
      - {alertname: DhyanInternalError, eval_time: 50m, exp_alerts: []}
      - {alertname: DhyanInternalError, eval_time: 65m, exp_alerts: *bug}

  - name: two calls in a hundred are slow
    interval: 1m
    input_series:
      - series: dhyan_request_duration_seconds_bucket{model="hi-en", method="Translate", code="OK", le="1.0"}
        values: 0+980x20
      - series: dhyan_request_duration_seconds_bucket{model="hi-en", method="Translate", code="OK", le="2.0"}
        values: 0+1000x20
      - series: dhyan_request_duration_seconds_bucket{model="hi-en", method="Translate", code="OK", le="+Inf"}
        values: 0+1000x20
    alert_rule_test:
      - {alertname: DhyanHighLatency, eval_time: 5m, exp_alerts: []}
      - alertname: DhyanHighLatency
        eval_time: 15m
        exp_alerts:
          - exp_labels: {model: hi-en, severity: warning}
            exp_annotations: {summary: The p99 of hi-en is 1.5s.}

  - name: a minute of shedding is for the autoscaler, and a lasting one for people
    interval: 1m
    input_series:
      - {series: dhyan_shed_calls_total, values: 0 200x20 400+200x20}
      - {series: dhyan_request_duration_seconds_count, values: 0+1000x42}
    alert_rule_test:
      - {alertname: DhyanShedding, eval_time: 5m, exp_alerts: []}
      - {alertname: DhyanShedding, eval_time: 12m, exp_alerts: []}
      - alertname: DhyanShedding
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: 20% of calls are refused for load.}

  - name: a damaged bundle, until it is mended
    interval: 1m
    input_series:
      - {series: 'dhyan_reload_failing{target="model/hi-en"}', values: 0 1x10 0x5}
    alert_rule_test:
      - alertname: DhyanReloadFailing
        eval_time: 8m
        exp_alerts:
          - exp_labels: {target: model/hi-en, severity: warning}
            exp_annotations:
              summary: The files of model/hi-en cannot be loaded, so no new server can start.
      - {alertname: DhyanReloadFailing, eval_time: 14m, exp_alerts: []}

rule_files: [../../../configs/prometheus/alerts.yml]
evaluation_interval: 5m

tests:
  - name: a regression, lost hardware and a wrong result fire at once, and only where they are
    interval: 5m
    input_series:
      - series: 'cubeprobe_check_result_verdict{host="a", id="cpu/bandwidth/read", verdict="regression"}'
        values: "0 1"
      - series: 'cubeprobe_check_result_verdict{host="b", id="cpu/bandwidth/read", verdict="pass"}'
        values: "1 1"
      - series: 'cubeprobe_check_lost_hardware{host="a"}'
        values: "0 0"
      - series: 'cubeprobe_check_lost_hardware{host="b"}'
        values: "0 1"
      - series: 'cubeprobe_result_status{host="a", id="cpu/bandwidth/copy", status="failed"}'
        values: "0 1"
      - series: 'cubeprobe_result_status{host="b", id="cpu/compute/f16", status="skipped"}'
        values: "1 1"
    alert_rule_test:
      - {eval_time: 0m, alertname: CubeprobeRegression}
      - eval_time: 5m
        alertname: CubeprobeRegression
        exp_alerts:
          - exp_labels: {severity: critical, host: a, id: cpu/bandwidth/read, verdict: regression}
            exp_annotations: {summary: cpu/bandwidth/read on a is worse than its baseline}
      - eval_time: 5m
        alertname: CubeprobeLostHardware
        exp_alerts:
          - exp_labels: {severity: critical, host: b}
            exp_annotations: {summary: b has less hardware than its baseline}
      - eval_time: 5m
        alertname: CubeprobeWrongResult
        exp_alerts:
          - exp_labels: {severity: critical, host: a, id: cpu/bandwidth/copy, status: failed}
            exp_annotations: {summary: cpu/bandwidth/copy failed on a}

  - name: a day without a decision fires, whichever doubt it was
    interval: 5m
    input_series:
      - series: 'cubeprobe_check_verdict{host="a", verdict="inconclusive"}'
        values: "1x149 0x150"
      - series: 'cubeprobe_check_verdict{host="a", verdict="not-comparable"}'
        values: "0x149 1x150"
      - series: 'cubeprobe_check_verdict{host="b", verdict="inconclusive"}'
        values: "1x149 0 1x149"
    alert_rule_test:
      - {eval_time: 23h, alertname: CubeprobeUndecided}
      - eval_time: 24h30m
        alertname: CubeprobeUndecided
        exp_alerts:
          - exp_labels: {severity: warning, host: a}
            exp_annotations: {summary: No check of a has been conclusive for a day}

  - name: a file that is no longer rewritten fires, from a check or from a sweep
    interval: 5m
    input_series:
      - series: 'cubeprobe_check_timestamp_seconds{host="a"}'
        values: "0x60"
      - series: 'cubeprobe_run_timestamp_seconds{host="a"}'
        values: "0x60"
      - series: 'cubeprobe_run_timestamp_seconds{host="b"}'
        values: "0x60"
      - series: 'cubeprobe_run_timestamp_seconds{host="c"}'
        values: "0+300x60"
    alert_rule_test:
      - {eval_time: 3h, alertname: CubeprobeStale}
      - eval_time: 5h
        alertname: CubeprobeStale
        exp_alerts:
          - exp_labels: {severity: warning, host: a}
            exp_annotations: {summary: a has not been measured for four hours}
          - exp_labels: {severity: warning, host: b}
            exp_annotations: {summary: b has not been measured for four hours}

  - name: a fault, a check that could not run and a slow node fire, and a warning does not
    interval: 5m
    input_series:
      - {series: 'cubeprobe_finding{host="a",finding="slow-core",severity="fault"}', values: "1x3"}
      - {series: 'cubeprobe_finding{host="a",finding="no-huge-pages",severity="warning"}', values: "1x3"}
      - {series: 'cubeprobe_check_error{host="b"}', values: "1x3"}
      - {series: 'cubeprobe_fleet_node_status{host="c",status="slow"}', values: "1x3"}
      - {series: 'cubeprobe_fleet_node_status{host="d",status="ok"}', values: "1x3"}
    alert_rule_test:
      - eval_time: 5m
        alertname: CubeprobeFault
        exp_alerts:
          - exp_labels: {severity: critical, host: a, finding: slow-core}
            exp_annotations: {summary: a has the fault slow-core}
      - {eval_time: 5m, alertname: CubeprobeCheckCouldNotRun}  # It may still be running.
      - eval_time: 10m
        alertname: CubeprobeCheckCouldNotRun
        exp_alerts:
          - exp_labels: {severity: warning, host: b}
            exp_annotations: {summary: The check of b could not run}
      - eval_time: 5m
        alertname: CubeprobeBadNode
        exp_alerts:
          - exp_labels: {severity: warning, host: c, status: slow}
            exp_annotations: {summary: c is slow}

  - name: a regression goes on firing while the next check runs
    interval: 1m
    input_series:
      - series: 'cubeprobe_check_result_verdict{host="a", id="read", verdict="regression"}'
        values: "1x4 stale 1"
    alert_rule_test:
      - eval_time: 5m
        alertname: CubeprobeRegression
        exp_alerts:
          - exp_labels: {severity: critical, host: a, id: read, verdict: regression}
            exp_annotations: {summary: read on a is worse than its baseline}

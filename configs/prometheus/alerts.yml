# Add to rule_files in prometheus.yml. The times suit a check every hour.
# While a check runs, its file says that it has not finished, so these rules look past a few minutes.
groups:
  - name: cubeprobe
    rules:
      - alert: CubeprobeRegression
        expr: last_over_time(cubeprobe_check_result_verdict{verdict="regression"}[5m]) == 1
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.id }} on {{ $labels.host }} is worse than its baseline"

      - alert: CubeprobeLostHardware
        expr: max_over_time(cubeprobe_check_lost_hardware[5m]) == 1
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.host }} has less hardware than its baseline"

      - alert: CubeprobeWrongResult
        expr: cubeprobe_result_status{status="failed"} == 1
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.id }} failed on {{ $labels.host }}"

      - alert: CubeprobeFault
        expr: cubeprobe_finding{severity="fault"} == 1
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.host }} has the fault {{ $labels.finding }}"

      - alert: CubeprobeCheckCouldNotRun
        expr: cubeprobe_check_error == 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "The check of {{ $labels.host }} could not run"

      - alert: CubeprobeBadNode
        expr: cubeprobe_fleet_node_status{status=~"slow|degraded|failed|missing"} == 1
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.host }} is {{ $labels.status }}"

      # A gate that never decides protects nothing.
      - alert: CubeprobeUndecided
        expr: sum without (verdict) (cubeprobe_check_verdict{verdict=~"inconclusive|not-comparable"}) == 1
        for: 24h
        labels:
          severity: warning
        annotations:
          summary: "No check of {{ $labels.host }} has been conclusive for a day"

      # node_exporter goes on serving the last file, however old it is.
      - alert: CubeprobeStale
        expr: time() - (cubeprobe_check_timestamp_seconds or ignoring (source) cubeprobe_run_timestamp_seconds) > 4 * 3600
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.host }} has not been measured for four hours"

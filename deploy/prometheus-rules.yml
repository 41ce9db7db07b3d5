# Name this file under rule_files, and scrape the console's /metrics as the job "slickwatch".
groups:
  - name: slickwatch
    rules:
      - alert: SlickwatchDown
        expr: up{job="slickwatch"} == 0 or absent(up{job="slickwatch"}) or slickwatch_running == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: slickwatch is not running, so no spill will be reported.

      - alert: SlickwatchDegraded
        expr: slickwatch_healthy == 0 and slickwatch_running == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: slickwatch reports a problem. `slickwatch status` names it.

      - alert: SlickwatchRouteFailing
        expr: slickwatch_route_failing == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The route {{ $labels.route }} cannot deliver, so someone is not being told. `slickwatch status` says why.

      - alert: SlickwatchFeedSilent
        expr: slickwatch_last_scene_age_seconds > 24 * 3600
        labels: {severity: critical}
        annotations:
          summary: No scene has been searched for {{ $value | humanizeDuration }}.

      - alert: SlickwatchScenesFailing
        expr: increase(slickwatch_outcomes_total{outcome="failed"}[1h]) > 0
        labels: {severity: warning}
        annotations:
          summary: Scenes could not be searched. `slickwatch status --state failed` gives the reasons.

      - alert: SlickwatchFallingBehind
        expr: slickwatch_oldest_queued_seconds > 15 * 60
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A scene has been queued for {{ $value | humanizeDuration }}.

      - alert: SlickwatchDiskFilling
        expr: >-
          slickwatch_disk_free_bytes / slickwatch_disk_size_bytes < 0.1
          or predict_linear(slickwatch_disk_free_bytes[1d], 3 * 86400) < 1e9
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: The home's disk is nearly full, or will be in three days. Searching then pauses.

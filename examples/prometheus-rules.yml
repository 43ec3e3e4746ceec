# For a scrape job called linkharbor-webhooks. The backlog is the same on every instance, hence max and not sum.
groups:
  - name: linkharbor-webhooks
    rules:
      - alert: WebhooksInstanceDown
        expr: up{job="linkharbor-webhooks"} == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.instance }} cannot be scraped. It is down, or cannot reach the event log to check the token.'

      - alert: WebhooksEventLogDown
        expr: linkharbor_log_up == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.instance }} cannot reach the event log, and turns publishers away.'

      - alert: WebhooksViewsDown
        expr: linkharbor_views_up == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.instance }} cannot reach the views. Deliveries go on, but lists fail.'

      - alert: WebhooksViewsBehind
        expr: max(linkharbor_projection_lag_seconds) > 60
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: 'The lists are {{ $value | humanizeDuration }} behind the log.'

      - alert: WebhooksBacklogOld
        expr: max(linkharbor_backlog_age_seconds) > 600
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: 'A delivery has been waiting for {{ $value | humanizeDuration }}.'

      - alert: WebhooksBacklogLarge
        # One workspace is turned away at half of MAX_BACKLOG, which is 500,000 by default.
        expr: max(linkharbor_backlog_deliveries) > 250000
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: '{{ $value | humanize }} deliveries are waiting.'

      - alert: WebhooksFailingOnOurSide
        expr: sum by (result) (rate(linkharbor_deliveries_total{result=~"sender_error|proxy_.+"}[5m])) > 0
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: 'Deliveries fail with {{ $labels.result }}, which no receiver can cause.'

      - alert: WebhooksMostlyFailing
        expr: >
          sum(rate(linkharbor_deliveries_total{result!="success"}[10m])) / sum(rate(linkharbor_deliveries_total[10m])) > 0.5
          and sum(rate(linkharbor_deliveries_total[10m])) > 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: '{{ $value | humanizePercentage }} of all deliveries fail. Check DNS and the way out.'

      - alert: WebhooksAlertsUndelivered
        expr: sum(increase(linkharbor_alert_deliveries_total{result="failure"}[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: 'ALERT_URL does not take the alerts.'

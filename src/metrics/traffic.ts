import { Counter, Histogram, type Registry } from 'prom-client';
import type { Dispatcher } from '../dispatch/dispatcher.js';
import { FAILURES } from '../outbound/failures.js';
import type { Publisher } from '../publishing/publisher.js';
import { ALERTS_WORKSPACE } from '../workspaces/workspace-events.js';

const REQUEST_BUCKETS_S = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10];
const LATENCY_BUCKETS_S = [...REQUEST_BUCKETS_S, 30, 60, 300, 1800];

/** What this instance has done since its start. Every label's values come from a closed list. */
export function countTraffic(registry: Registry, publisher: Publisher, dispatcher: Dispatcher): void {
  const registers = [registry];
  const events = new Counter({
    name: 'linkharbor_events_accepted_total',
    help: 'Events written to the log, tests and alerts included.',
    labelNames: ['event'],
    registers,
  });
  const results = new Counter({
    name: 'linkharbor_deliveries_total',
    help: 'Finished deliveries to webhooks, by "success" or the code of the failure.',
    labelNames: ['result'],
    registers,
  });
  const alerts = new Counter({
    name: 'linkharbor_alert_deliveries_total',
    help: 'Finished deliveries to ALERT_URL.',
    labelNames: ['result'],
    registers,
  });
  const latency = new Histogram({
    name: 'linkharbor_delivery_latency_seconds',
    help: 'From the creation of a delivery to its result, waiting included.',
    buckets: LATENCY_BUCKETS_S,
    registers,
  });
  const responses = new Histogram({
    name: 'linkharbor_response_duration_seconds',
    help: 'How long the requests took that got a response.',
    buckets: REQUEST_BUCKETS_S,
    registers,
  });
  // rate() misses the first increase of a series that was not there before.
  for (const result of ['success', ...Object.keys(FAILURES)]) results.inc({ result }, 0);
  for (const result of ['success', 'failure']) alerts.inc({ result }, 0);

  publisher.on('published', (event) => events.inc({ event }));
  dispatcher.on('recorded', (job, { error, http_status, duration_ms }, latencyMs) => {
    if (job.workspace === ALERTS_WORKSPACE) {
      alerts.inc({ result: error ? 'failure' : 'success' });
      return;
    }
    results.inc({ result: error ?? 'success' });
    latency.observe(latencyMs / 1000);
    if (http_status !== null) responses.observe(duration_ms / 1000);
  });
}

import { iso } from '../basics/time.js';
import type { Stamped } from '../log/event-log.js';
import { eventIdOf, rootOf } from '../publications/ids.js';
import type { PublicationEvent } from '../publications/publication-events.js';
import type { WorkspaceEvent } from '../workspaces/workspace-events.js';
import type { HealthEvent } from './webhook-health.js';

export type WatchedEvent = HealthEvent | PublicationEvent | WorkspaceEvent;

export interface Alert {
  event: string;
  webhookId: string;
  at: number;
  details: object;
}

/** The alert that an event calls for, if any. Fields are named one by one, so that nothing else can come along. */
export function alertFor({ type, data, meta }: Stamped<WatchedEvent>): Alert | undefined {
  switch (type) {
    case 'WebhookFailing': {
      const { webhook_id: webhookId, result_at: at, delivery_id, failures, error, http_status } = data;
      return { event: 'webhook.failing', webhookId, at, details: { delivery_id, failures, error, http_status } };
    }
    case 'WebhookRecovered': {
      const details = { delivery_id: data.delivery_id, failing_since: iso(data.failing_since) };
      return { event: 'webhook.recovered', webhookId: data.webhook_id, at: data.result_at, details };
    }
    case 'DeadLettered': {
      const { webhook_id: webhookId, delivery_id: id, event, attempt: attempts } = data;
      const details = { delivery_id: id, delivery_root: rootOf(id), event_id: eventIdOf(id), event, attempts };
      return { event: 'delivery.dead_lettered', webhookId, at: meta.at, details };
    }
    case 'WebhookDisabled': {
      if (data.reason !== 'downgrade') return undefined;
      const details = { reason: data.reason, plan: data.plan };
      return { event: 'webhook.disabled', webhookId: data.webhook_id, at: meta.at, details };
    }
    default:
      return undefined;
  }
}

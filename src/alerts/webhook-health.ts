import type { Decider } from '../log/decider.js';
import type { Fact } from '../log/event-log.js';
import type { FailureCode } from '../outbound/failures.js';

/** A webhook that works now and then would otherwise alert with every run of bad luck. */
const MOST_OUTAGES = 3;
const OUTAGE_WINDOW_MS = 3_600_000;

/** The result that turned the webhook's health. */
interface Turn {
  webhook_id: string;
  delivery_id: string;
  result_at: number;
}

type Failure = Turn & { failures: number; error: FailureCode; http_status: number | null };

export type HealthEvent = Fact<'WebhookFailing', Failure> | Fact<'WebhookRecovered', Turn & { failing_since: number }>;

export interface Health {
  failing: boolean;
  /** Instances read the feed each at its own pace. A result from before this time has been judged already. */
  turnedAt: number;
  /** When the last few outages were announced, oldest first. */
  outages: readonly number[];
}

export const healthStream = (webhookId: string) => `webhook_health-${webhookId}`;

export const healthDecider: Decider<Health, HealthEvent> = {
  initial: { failing: false, turnedAt: -1, outages: [] },
  evolve: ({ outages }, { type, data: { result_at: turnedAt } }) =>
    type === 'WebhookFailing'
      ? { failing: true, turnedAt, outages: [...outages, turnedAt].slice(-MOST_OUTAGES) }
      : { failing: false, turnedAt, outages },
};

export function noteFailure(health: Health, failure: Failure, threshold: number): HealthEvent[] {
  if (health.failing || failure.failures < threshold || failure.result_at <= health.turnedAt) return [];
  const recent = health.outages.filter((at) => failure.result_at - at < OUTAGE_WINDOW_MS);
  return recent.length < MOST_OUTAGES ? [{ type: 'WebhookFailing', data: failure }] : [];
}

export function noteSuccess({ failing, turnedAt }: Health, success: Turn): HealthEvent[] {
  if (!failing || success.result_at <= turnedAt) return [];
  return [{ type: 'WebhookRecovered', data: { ...success, failing_since: turnedAt } }];
}

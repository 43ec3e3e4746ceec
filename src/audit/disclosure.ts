import type { SignInEvent } from '../access/sign-in.js';
import type { Holder, TokenEvent } from '../access/token.js';
import type { HealthEvent } from '../alerts/webhook-health.js';
import { isoOrNull } from '../basics/time.js';
import type { ProgressEvent } from '../bulk-retry/run-streams.js';
import { type RunEvent, SKIP_REASONS, type Skipped } from '../bulk-retry/run.js';
import type { PublicationEvent } from '../publications/publication-events.js';
import type { WebhookConfig, WorkspaceEvent } from '../workspaces/workspace-events.js';

/** A URL's path and query often hold a token, so auditors get only what tells two of them apart. */
export interface MaskedUrl {
  origin: string;
  digest: string;
}

export type MaskUrl = (url: string) => MaskedUrl;

type Plain = string | number | boolean | null | undefined | readonly string[];

/** An object cannot be shown whole, or a member that it gains later would be shown too. */
type Rule<Value> = 'hide' | ([Value] extends [Plain] ? 'show' : never) | ((value: Value, mask: MaskUrl) => unknown);

type FieldOf<Data> = Data extends unknown ? keyof Data : never;
type ValueOf<Data, Field> = Data extends unknown ? (Field extends keyof Data ? Required<Data>[Field] : never) : never;
type Rules<Data> = { [Field in FieldOf<Data>]: Rule<ValueOf<Data, Field>> };

const show = 'show';
const hide = 'hide';
const time = (at: number | null) => isoOrNull(at);
const url = (text: string | null, mask: MaskUrl) => (text === null ? null : mask(text));
const holder = (value: Holder | null) => value && { user_id: value.user_id };

export const CONFIG = {
  url,
  events: show,
  description: show,
  auto_retry: (retry) => retry && { delays_s: retry.delays_s },
  standard_webhooks: show,
  headers: (headers) => headers.map(({ name }) => name),
  rate_limit_per_s: show,
} satisfies Rules<WebhookConfig>;

const TERMS = { plan: show, webhook_limit: show, decided_at: time } as const;

const DELIVERY = {
  delivery_id: show,
  webhook_id: show,
  event: show,
  attempt: show,
  created_at: time,
  redelivery_of: show,
  published_at: time,
} as const;

const RESULT = { ...DELIVERY, http_status: show, duration_ms: show, resent: show, sealed_response: hide } as const;

const RUN = { webhook_id: show, run_id: show } as const;

const skipped = (counts: Skipped) => Object.fromEntries(SKIP_REASONS.map((reason) => [reason, counts[reason]]));

const TALLY = { ...RUN, succeeded: show, failed: show, skipped } as const;

const TURN = { webhook_id: show, delivery_id: show, result_at: time } as const;

type Disclosure<E extends { type: string; data: object }> = { [One in E as One['type']]: Rules<One['data']> };

// Every field of every event needs a rule here, or this file does not compile. What has no rule is never shown.

export const CONFIGURATION_EVENTS: Disclosure<
  WorkspaceEvent | TokenEvent | SignInEvent | RunEvent | ProgressEvent | HealthEvent
> = {
  WebhookCreated: { webhook_id: show, ...CONFIG, status: show, sealed_secret: hide },
  WebhookUpdated: { webhook_id: show, ...CONFIG },
  SecretRotated: { webhook_id: show, sealed_secret: hide },
  WebhookDisabled: { webhook_id: show, reason: show, plan: show },
  WebhookEnabled: { webhook_id: show, reason: show, plan: show },
  WebhookDeleted: { webhook_id: show },
  WebhookRestored: { webhook_id: show, no_room: show },
  PlanUpgraded: TERMS,
  PlanDowngraded: TERMS,
  PlanConfirmed: TERMS,
  UserAccessRevoked: { user_id: show },
  WorkspaceClosed: {},
  TokenIssued: { token_id: show, name: show, scope: show, holder, hash: hide },
  TokenRevoked: { token_id: show, issued_at: time },
  SignInLinkIssued: {
    sign_in_id: show,
    holder,
    role: show,
    locale: show,
    return_url: url,
    expires_at: time,
    hash: hide,
  },
  SessionStarted: { sign_in_id: show, expires_at: time, hash: hide },
  SessionEnded: { sign_in_id: show },
  BulkRetryStarted: { ...RUN, from: time, to: time, total: show, more: show },
  BulkRetryProgressed: TALLY,
  BulkRetryStopRequested: RUN,
  BulkRetryEnded: { ...TALLY, outcome: show },
  WebhookFailing: { ...TURN, failures: show, error: show, http_status: show },
  WebhookRecovered: { ...TURN, failing_since: time },
};

export const DELIVERY_EVENTS: Disclosure<Exclude<PublicationEvent, { type: 'Payload' }>> = {
  EventPublished: { event_id: show, event: show, webhook_ids: show, payload_bytes: show, payload_digest: show },
  DeliveryAttempted: { delivery_id: show, webhook_id: show, claim: show, webhook_revision: show },
  DeliverySucceeded: RESULT,
  DeliveryFailed: { ...RESULT, error: show, retry_at: time },
  DeadLettered: DELIVERY,
  RedeliveryRequested: { ...DELIVERY, automatic: show, payload_bytes: show },
  RetryCameDue: DELIVERY,
  RetryCancelled: { ...DELIVERY, reason: show },
  PayloadErased: { event_id: show, reason: show },
};

type AnyRule = 'show' | 'hide' | ((value: never, mask: MaskUrl) => unknown);

export type Shown = [field: string, rule: AnyRule][];

export const shownOf = (rules: Record<string, AnyRule>): Shown =>
  Object.entries(rules).filter(([, rule]) => rule !== hide);

/** The fields that auditors see, by event type. */
export const SHOWN: ReadonlyMap<string, Shown> = new Map(
  Object.entries({ ...CONFIGURATION_EVENTS, ...DELIVERY_EVENTS }).map(([type, rules]) => [type, shownOf(rules)]),
);

export function disclose(shown: Shown, data: object, mask: MaskUrl): Record<string, unknown> {
  const result: Record<string, unknown> = {};
  for (const [field, rule] of shown) {
    const value = (data as Record<string, unknown>)[field];
    if (value !== undefined) result[field] = typeof rule === 'function' ? rule(value as never, mask) : value;
  }
  return result;
}

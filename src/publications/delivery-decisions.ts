import { LIMITS } from '../basics/limits.js';
import type { FailureCode } from '../outbound/failures.js';
import { deliveryId } from './ids.js';
import type { PublicationEvent, Published, Result } from './publication-events.js';
import { claimsOf, type Delivery, deliveryOf, type Publication } from './publication.js';

export type Report = Result & { error: FailureCode | undefined; retryInMs: number | undefined };

/** The result of a delivery whose request never left. */
export const notSent = (error: FailureCode, retryInMs?: number): Report => ({
  http_status: null,
  duration_ms: 0,
  resent: false,
  sealed_response: null,
  error,
  retryInMs,
});

/** `starting` holds, by place in the fan-out, the webhook revision of each delivery that is claimed right away. */
export function publish(
  state: Publication,
  published: Published,
  sealedPayload: Buffer,
  starting: readonly (number | undefined)[],
): PublicationEvent[] {
  if (state.published) return [];
  const events: PublicationEvent[] = [
    { type: 'Payload', data: sealedPayload },
    { type: 'EventPublished', data: published },
  ];
  published.webhook_ids.forEach((webhook_id, place) => {
    const webhook_revision = starting[place];
    if (webhook_revision === undefined) return;
    const delivery_id = deliveryId(published.event_id, place, 1);
    events.push({ type: 'DeliveryAttempted', data: { delivery_id, webhook_id, claim: 1, webhook_revision } });
  });
  return events;
}

/** The delivery, if it has no result and nobody has claimed it since the caller looked. */
function undisturbed(state: Publication, id: string, claims: number): Delivery | undefined {
  const delivery = deliveryOf(state, id);
  return delivery && !delivery.result && claimsOf(delivery) === claims ? delivery : undefined;
}

export function claim(
  state: Publication,
  command: { id: string; claimsSeen: number; webhookRevision: number },
  now: number,
): PublicationEvent[] {
  const { id, claimsSeen, webhookRevision } = command;
  const delivery = undisturbed(state, id, claimsSeen);
  if (!delivery) return [];
  if (state.erased) return record(state, { id, claim: claimsSeen, report: notSent('payload_erased') }, now);
  const { webhook_id } = delivery.facts;
  return [
    {
      type: 'DeliveryAttempted',
      data: { delivery_id: id, webhook_id, claim: claimsSeen + 1, webhook_revision: webhookRevision },
    },
  ];
}

/** Only the newest claim may record a result, and only once. */
export function record(
  state: Publication,
  command: { id: string; claim: number; report: Report },
  now: number,
): PublicationEvent[] {
  const facts = undisturbed(state, command.id, command.claim)?.facts;
  if (!facts) return [];
  const { error, retryInMs, http_status, duration_ms, resent, sealed_response } = command.report;
  // Spelled out, because spreading two objects into one costs more than all the rest of this decision.
  const result = {
    delivery_id: facts.delivery_id,
    webhook_id: facts.webhook_id,
    event: facts.event,
    attempt: facts.attempt,
    created_at: facts.created_at,
    redelivery_of: facts.redelivery_of,
    published_at: facts.published_at,
    http_status,
    duration_ms,
    resent,
    sealed_response: state.erased ? null : sealed_response,
  };
  if (error === undefined) return [{ type: 'DeliverySucceeded', data: result }];

  const last = facts.attempt >= LIMITS.attempts;
  const retry_at = last || state.erased || retryInMs === undefined ? null : now + retryInMs;
  const failed: PublicationEvent = { type: 'DeliveryFailed', data: { ...result, error, retry_at } };
  return last ? [failed, { type: 'DeadLettered', data: facts }] : [failed];
}

import { LIMITS } from '../basics/limits.js';
import { Refusal } from '../basics/refusal.js';
import { deliveryId, placeOf } from './ids.js';
import type { PublicationEvent, RetryCancellation } from './publication-events.js';
import { chainOf, type Delivery, deliveryOf, hasSucceeded, type Publication } from './publication.js';

/** Why this delivery's chain can have no further attempt now, if it cannot. */
export function retryRefusal(state: Publication, id: string): Refusal | undefined {
  const chain = chainOf(state, id);
  const refuse = (code: string, why: string) =>
    new Refusal(409, code, `Not redelivered: ${why}`, { attempts: chain.length });
  if (chain.some(hasSucceeded)) {
    return refuse('already_delivered', 'this event has since been delivered successfully.');
  }
  if (chain.some(({ result }) => !result)) {
    return refuse('attempt_in_progress', 'an attempt for this event is still under way.');
  }
  if (chain.length >= LIMITS.attempts) {
    return refuse(
      'attempts_exhausted',
      `this event has already failed ${chain.length} times, no more attempts are possible. You will find it under ‘Dead Letters’.`,
    );
  }
  return state.erased ? refuse('payload_erased', "this event's data has been erased.") : undefined;
}

function redeliver(state: Publication, { facts }: Delivery, automatic: boolean, now: number): PublicationEvent {
  const id = facts.delivery_id;
  const refusal = retryRefusal(state, id);
  if (refusal) throw refusal;
  const attempt = chainOf(state, id).length + 1;
  return {
    type: 'RedeliveryRequested',
    data: {
      ...facts,
      delivery_id: deliveryId(id, placeOf(id), attempt),
      attempt,
      created_at: now,
      redelivery_of: id,
      automatic,
      payload_bytes: state.published?.payload_bytes ?? 0,
    },
  };
}

export function retryByHand(state: Publication, delivery: Delivery, now: number): PublicationEvent[] {
  const requested = redeliver(state, delivery, false, now);
  const scheduled = chainOf(state, delivery.facts.delivery_id).find(({ retryAt }) => retryAt !== null);
  if (!scheduled) return [requested];
  return [{ type: 'RetryCancelled', data: { ...scheduled.facts, reason: 'retried_by_hand' } }, requested];
}

/** Every instance asks when the time has come. The first one gets the retry, and the others get nothing. */
export function retryOnSchedule(
  state: Publication,
  command: { id: string; cancel: RetryCancellation | undefined },
  now: number,
): PublicationEvent[] {
  const delivery = deliveryOf(state, command.id);
  if (!delivery || delivery.retryAt === null) return [];
  const reason = command.cancel;
  if (reason) return [{ type: 'RetryCancelled', data: { ...delivery.facts, reason } }];
  return [{ type: 'RetryCameDue', data: delivery.facts }, redeliver(state, delivery, true, now)];
}

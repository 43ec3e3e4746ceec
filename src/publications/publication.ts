import { notFound } from '../basics/refusal.js';
import type { Decider } from '../log/decider.js';
import type { Stamped } from '../log/event-log.js';
import type { FailureCode } from '../outbound/failures.js';
import { attemptOf, deliveryId, placeOf } from './ids.js';
import type { DeliveryFacts, PublicationEvent, Published, Result } from './publication-events.js';

export interface Delivery {
  facts: DeliveryFacts;
  /** The newest claim. */
  claim: { number: number; at: number; webhookRevision: number } | undefined;
  result: (Result & { error?: FailureCode }) | undefined;
  /** When an automatic retry is due. */
  retryAt: number | null;
}

/** One webhook's deliveries of one event, in the order of their attempts. */
export type Chain = readonly Delivery[];

/** One published event and all that became of it. */
export interface Publication {
  published: (Published & { workspace: string | null; at: number }) | undefined;
  sealedPayload: Buffer | undefined;
  erased: boolean;
  chains: readonly Chain[];
}

function evolve(state: Publication, { type, data, meta }: Stamped<PublicationEvent>): Publication {
  switch (type) {
    case 'Payload':
      return { ...state, sealedPayload: data };
    case 'EventPublished':
      return {
        ...state,
        published: { ...data, workspace: meta.workspace, at: meta.at },
        chains: firstDeliveries(data, meta.at).map((facts) => [pending(facts)]),
      };
    case 'DeliveryAttempted':
      return amend(state, data.delivery_id, {
        claim: { number: data.claim, at: meta.at, webhookRevision: data.webhook_revision },
      });
    case 'DeliverySucceeded':
      return amend(state, data.delivery_id, { result: data });
    case 'DeliveryFailed':
      return amend(state, data.delivery_id, { result: data, retryAt: data.retry_at });
    case 'RetryCameDue':
    case 'RetryCancelled':
      return amend(state, data.delivery_id, { retryAt: null });
    case 'RedeliveryRequested': {
      const { automatic, payload_bytes, ...facts } = data;
      return withChain(state, data.delivery_id, [...chainOf(state, data.delivery_id), pending(facts)]);
    }
    case 'PayloadErased':
      return { ...state, sealedPayload: undefined, erased: true };
    case 'DeadLettered':
      return state;
  }
}

export const publicationDecider: Decider<Publication, PublicationEvent> = {
  initial: { published: undefined, sealedPayload: undefined, erased: false, chains: [] },
  evolve,
};

export const firstDeliveries = ({ event_id, event, webhook_ids }: Published, at: number): DeliveryFacts[] =>
  webhook_ids.map((webhook_id, place) => ({
    delivery_id: deliveryId(event_id, place, 1),
    webhook_id,
    event,
    attempt: 1,
    created_at: at,
    redelivery_of: null,
    published_at: at,
  }));

const pending = (facts: DeliveryFacts): Delivery => ({ facts, claim: undefined, result: undefined, retryAt: null });

function withChain(state: Publication, id: string, chain: Chain): Publication {
  const { published, sealedPayload, erased, chains } = state;
  const place = placeOf(id);
  return place < chains.length ? { published, sealedPayload, erased, chains: chains.with(place, chain) } : state;
}

function amend(state: Publication, id: string, changes: Partial<Delivery>): Publication {
  const before = deliveryOf(state, id);
  if (!before) return state;
  const { claim = before.claim, result = before.result, retryAt = before.retryAt } = changes;
  return withChain(
    state,
    id,
    chainOf(state, id).with(attemptOf(id) - 1, { facts: before.facts, claim, result, retryAt }),
  );
}

export const chainOf = (state: Publication, id: string): Chain => state.chains[placeOf(id)] ?? [];

export const deliveryOf = (state: Publication, id: string) => chainOf(state, id)[attemptOf(id) - 1];

export const claimsOf = (delivery: Delivery) => delivery.claim?.number ?? 0;

export const hasSucceeded = ({ result }: Delivery) => result !== undefined && result.error === undefined;

export const hasPending = (state: Publication, matches: (delivery: Delivery) => boolean = () => true) =>
  state.chains.some((chain) => {
    const last = chain.at(-1);
    return last !== undefined && !last.result && matches(last);
  });

/** An id alone opens nothing: the event must be this workspace's. */
export function requirePublished(state: Publication, workspace: string) {
  if (state.published?.workspace !== workspace) throw notFound('event');
  return state.published;
}

export function requireDelivery(state: Publication, workspace: string, webhookId: string, id: string): Delivery {
  const delivery = deliveryOf(state, id);
  if (state.published?.workspace !== workspace || delivery?.facts.webhook_id !== webhookId) throw notFound('delivery');
  return delivery;
}

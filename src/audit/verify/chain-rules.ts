import { LIMITS } from '../../basics/limits.js';
import { attemptOf, placeOf } from '../../publications/ids.js';
import type { AuditEvent } from '../audit-schemas.js';

// These rules are written apart from the deciders on purpose: a fault in those must not hide itself here.

export type Breach = [code: string, message: string];

interface Chain {
  attempt: number;
  /** Of the newest attempt. */
  claims: number;
  failures: number;
  status: 'pending' | 'failed' | 'succeeded' | 'dead';
}

/** What the rules remember of a published event. */
export interface Chains {
  /** By place in the fan-out. */
  chains: Record<number, Chain>;
  published: boolean;
  erased: boolean;
}

export const noChains = (): Chains => ({ chains: {}, published: false, erased: false });

const STEPS = ['RedeliveryRequested', 'DeliveryAttempted', 'DeliverySucceeded', 'DeliveryFailed', 'DeadLettered'];

/** Takes in an event of a publication's stream, and gives the rule that it breaks. `partial`: the start is unseen. */
export function followChains(state: Chains, { type, data }: AuditEvent, partial: boolean): Breach | undefined {
  if (type === 'EventPublished') {
    if (state.published) return ['published_twice', 'The event had already been published.'];
    state.published = true;
    (data.webhook_ids as string[]).forEach((_, place) => {
      state.chains[place] = { attempt: 1, claims: 0, failures: 0, status: 'pending' };
    });
  }
  if (type === 'PayloadErased') state.erased = true;
  if (!STEPS.includes(type)) return undefined;

  const [place, attempt] = [placeOf(data.delivery_id as string), attemptOf(data.delivery_id as string)];
  const before = state.chains[place];
  state.chains[place] = advance(before, type, attempt, data.claim as number);
  if (attempt > LIMITS.attempts) return ['too_many_attempts', `This is attempt ${attempt}, and only 3 are allowed.`];
  if (state.erased && (type === 'RedeliveryRequested' || type === 'DeliveryAttempted')) {
    return ['attempt_after_erasure', 'An attempt follows the erasure of the payload.'];
  }
  if (before) return judge(before, type, attempt, data.claim as number);
  return partial && !state.published ? undefined : ['unknown_delivery', 'No such delivery was ever published.'];
}

/** A chain that is met midway is taken to have been sound until then. */
function advance(before: Chain | undefined, type: string, attempt: number, claim: number): Chain {
  const chain = before ?? { attempt, claims: 1, failures: attempt - 1, status: 'pending' };
  if (chain.status === 'succeeded') return chain;
  switch (type) {
    case 'RedeliveryRequested':
      return { ...chain, attempt, claims: 0, status: 'pending' };
    case 'DeliveryAttempted':
      return { ...chain, attempt, claims: claim, status: 'pending' };
    case 'DeliverySucceeded':
      return { ...chain, status: 'succeeded' };
    case 'DeliveryFailed':
      return { ...chain, failures: chain.failures + 1, status: 'failed' };
    default:
      return { ...chain, status: 'dead' };
  }
}

function judge(chain: Chain, type: string, attempt: number, claim: number): Breach | undefined {
  if (type === 'DeadLettered') {
    if (chain.status === 'failed' && chain.failures === LIMITS.attempts) return undefined;
    if (chain.status === 'dead') return ['out_of_turn', 'The chain was a dead letter already.'];
    return ['early_dead_letter', `A dead letter needs 3 failures, and this chain had ${chain.failures}.`];
  }
  if (chain.status === 'succeeded') return ['attempt_after_success', 'The chain had already succeeded.'];
  const inTurn =
    type === 'RedeliveryRequested'
      ? chain.status === 'failed' && attempt === chain.attempt + 1
      : chain.status === 'pending' && attempt === chain.attempt;
  if (!inTurn) {
    return ['out_of_turn', `${type} names attempt ${attempt}, while attempt ${chain.attempt} was ${chain.status}.`];
  }
  if (type === 'DeliveryAttempted' && claim !== chain.claims + 1) {
    return ['out_of_turn', `Claim ${claim} follows claim ${chain.claims}.`];
  }
  const unsent = type === 'DeliverySucceeded' && chain.claims === 0;
  return unsent ? ['success_without_attempt', 'The delivery succeeded, but was never started.'] : undefined;
}

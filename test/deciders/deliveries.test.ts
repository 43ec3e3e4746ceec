import fc from 'fast-check';
import { erasePayload } from '../../src/erasure/erasure-decisions.js';
import { claim, notSent, publish, record } from '../../src/publications/delivery-decisions.js';
import { deliveryId, rootOf } from '../../src/publications/ids.js';
import { publicationDecider, requireDelivery } from '../../src/publications/publication.js';
import { retryByHand, retryOnSchedule } from '../../src/publications/retry-decisions.js';
import { SEEDED, streamOf, typesOf } from './stream.js';

const EVENT = '3f1c2a9e-8d4b-4a51-9f0e-6b7c1d000000';
const WEBHOOKS = ['a', 'b'];
const SUCCESS = { ...notSent('no_turn'), http_status: 200, error: undefined };
const PUBLISHED = { event_id: EVENT, event: 'x', webhook_ids: WEBHOOKS, payload_bytes: 2, payload_digest: '' };

const idOf = (attempt: number, place = 0) => deliveryId(EVENT, place, attempt);

const commands = {
  publish: (state) => publish(state, PUBLISHED, Buffer.from('{}'), [1, undefined]),
  claim: (state, now, { id, claims }) => claim(state, { id, claimsSeen: claims, webhookRevision: 1 }, now),
  succeed: (state, now, { id, claims }) => record(state, { id, claim: claims, report: SUCCESS }, now),
  fail: (state, now, { id, claims, retryInMs }) =>
    record(state, { id, claim: claims, report: notSent('server_error', retryInMs) }, now),
  retry: (state, now, { id, place = 0 }) =>
    retryByHand(state, requireDelivery(state, 'acme', WEBHOOKS[place], id), now),
  due: (state, now, { id, cancel }) => retryOnSchedule(state, { id, cancel }, now),
  erase: (state) => erasePayload(state, 'request'),
};

function published() {
  const stream = streamOf(publicationDecider);
  const run = (name, options = {}) => stream.when((state, now) => commands[name](state, now, options));
  run('publish');
  return { stream, run };
}

test('only the newest claim records a result, and only once', () => {
  const { run } = published();
  expect(typesOf(run('claim', { id: idOf(1), claims: 1 }))).toEqual(['DeliveryAttempted']);
  expect(run('claim', { id: idOf(1), claims: 1 })).toEqual([]);
  expect(run('succeed', { id: idOf(1), claims: 1 })).toEqual([]);
  expect(typesOf(run('fail', { id: idOf(1), claims: 2 }))).toEqual(['DeliveryFailed']);
  expect(run('succeed', { id: idOf(1), claims: 2 })).toEqual([]);
});

test('the third failure and its dead letter are one decision, with no retry announced', () => {
  const { run } = published();
  run('fail', { id: idOf(1), claims: 1 });
  run('retry', { id: idOf(1) });
  expect(run('retry', { id: idOf(1) })).toBe('attempt_in_progress');
  run('fail', { id: idOf(2), claims: 0 });
  expect(run('retry', { id: idOf(1) })).toMatchObject([{ data: { attempt: 3, redelivery_of: idOf(1) } }]);
  expect(run('fail', { id: idOf(3), claims: 0, retryInMs: 5 })).toMatchObject([
    { type: 'DeliveryFailed', data: { retry_at: null } },
    { type: 'DeadLettered' },
  ]);
  expect(run('retry', { id: idOf(2) })).toBe('attempts_exhausted');
});

test('a retry by hand takes the place of the automatic one', () => {
  const { run } = published();
  run('fail', { id: idOf(1), claims: 1, retryInMs: 5 });
  expect(typesOf(run('retry', { id: idOf(1) }))).toEqual(['RetryCancelled', 'RedeliveryRequested']);
  run('fail', { id: idOf(2), claims: 0 });
  expect(run('due', { id: idOf(1) })).toEqual([]);
});

test('an erased payload is not sent, and cannot be retried', () => {
  const { run } = published();
  run('erase');
  expect(run('claim', { id: idOf(1, 1), claims: 0 })).toMatchObject([{ data: { error: 'payload_erased' } }]);
  expect(run('retry', { id: idOf(1, 1), place: 1 })).toBe('payload_erased');
});

test('an erasure calls off an automatic retry at once', () => {
  const { run } = published();
  run('fail', { id: idOf(1), claims: 1, retryInMs: 5 });
  expect(typesOf(run('erase'))).toEqual(['RetryCancelled', 'PayloadErased']);
  expect(run('due', { id: idOf(1) })).toEqual([]);
});

test('whatever is commanded: at most 3 attempts, one at a time, one result each, and none after a success', () => {
  const weights = { fail: 24, retry: 12, due: 6, claim: 4, succeed: 3, publish: 1, erase: 1 };
  const command = fc.record({
    name: fc.oneof(...Object.entries(weights).map(([name, weight]) => ({ arbitrary: fc.constant(name), weight }))),
    place: fc.nat(1),
    attempt: fc.constantFrom(1, 1, 2, 2, 3, 3, 4),
    claims: fc.constantFrom(0, 0, 1, 1, 2),
    retryInMs: fc.constantFrom(undefined, 1000),
    cancel: fc.constantFrom(undefined, undefined, 'webhook_off'),
  });
  const reached = new Set();

  const property = fc.property(fc.array(command, { minLength: 20, maxLength: 150, size: 'max' }), (sequence) => {
    const { stream, run } = published();
    for (const { name, ...options } of sequence) run(name, { ...options, id: idOf(options.attempt, options.place) });
    expect(typesOf(stream.history).filter((type) => type === 'EventPublished')).toHaveLength(1);

    for (const place of [0, 1]) {
      const chain = stream.history.filter(
        ({ data }) => data.delivery_id && rootOf(data.delivery_id) === idOf(1, place),
      );
      const story = chain.map(({ type }) => (reached.add(type), LETTERS[type])).join('');
      expect(story).toMatch(LAWFUL);
    }
  });
  fc.assert(property, SEEDED);
  expect([...reached].sort()).toEqual(Object.keys(LETTERS).sort());
});

const LETTERS = {
  DeliveryAttempted: 'c',
  DeliverySucceeded: 'S',
  DeliveryFailed: 'F',
  RedeliveryRequested: 'r',
  DeadLettered: 'D',
  RetryCameDue: '!',
  RetryCancelled: 'x',
};

/** Every chain that the rules allow, spelled in those letters. */
const attemptThen = (afterFailure: string) => `c*(S|F${afterFailure})?`;
const maybeAnother = (attempt: string) => `(x|[x!]?r${attempt})?`;
const LAWFUL = new RegExp(`^${attemptThen(maybeAnother(attemptThen(maybeAnother(attemptThen('D')))))}$`);

import fc from 'fast-check';
import { loadCatalog } from '../../src/catalog/catalog-file.js';
import { changePlan } from '../../src/workspaces/plan-decisions.js';
import { createWebhook, deleteWebhook, editWebhook, restoreWebhook } from '../../src/workspaces/webhook-decisions.js';
import { workspaceDecider } from '../../src/workspaces/workspace.js';
import { SEEDED, streamOf } from './stream.js';

const catalog = loadCatalog(undefined);
const { plans } = catalog.content;
const BILLING_TIME = Date.parse('2026-10-01T00:00:00Z');

function workspace() {
  const stream = streamOf(workspaceDecider);
  let made = 0;
  return {
    stream,
    create: (status = 'active') =>
      stream.when((state) => createWebhook(state, plans, { id: `w${made++}`, config: {}, status, sealedSecret: '' })),
    set: (id, status) => stream.when((state) => editWebhook(state, plans, id, { status })),
    remove: (id) => stream.when((state) => deleteWebhook(state, id)),
    restore: (id) => stream.when((state) => restoreWebhook(state, plans, id)),
    plan: (plan, webhookLimit?, decidedAt?) =>
      stream.when(
        (state, now) => changePlan(state, plans[0], { plan: catalog.plan(plan), webhookLimit, decidedAt }, now).events,
      ),
    active: () => activeIn(stream.state),
  };
}

const activeIn = (state) =>
  [...state.webhooks.values()].filter(({ status, deleted }) => status === 'active' && !deleted).map(({ id }) => id);

test('an upgrade enables those that a downgrade disabled before those that a user did, oldest first', () => {
  const ws = workspace();
  ws.plan('pro');
  for (let n = 0; n < 5; n++) ws.create();
  ws.set('w0', 'disabled');
  ws.plan('enterprise', 1);
  expect(ws.active()).toEqual(['w1']);
  ws.plan('enterprise', 3);
  expect(ws.active()).toEqual(['w1', 'w2', 'w3']);
  ws.plan('pro');
  expect(ws.active()).toEqual(['w0', 'w1', 'w2', 'w3', 'w4']);
});

test('undo is never refused: without room the webhook comes back disabled', () => {
  const ws = workspace();
  ws.plan('enterprise', 1);
  ws.create();
  ws.remove('w0');
  ws.create();
  expect(ws.restore('w0')).toMatchObject([{ type: 'WebhookRestored', data: { no_room: true } }]);
  expect(ws.active()).toEqual(['w1']);
  expect(ws.set('w0', 'active')).toBe('webhook_limit_reached');
});

const planArguments = fc.oneof(
  fc.tuple(fc.constantFrom('free', 'pro', 'agency'), fc.constant(undefined)),
  fc.tuple(fc.constant('enterprise'), fc.nat(7)),
);

test('whatever is commanded, no event leaves more webhooks active than the limit', () => {
  const id = fc.nat(11).map((n) => `w${n}`);
  const status = fc.constantFrom('active', 'active', 'disabled');
  const command = fc.oneof(
    { weight: 4, arbitrary: fc.tuple(fc.constant('create'), status) },
    { weight: 3, arbitrary: fc.tuple(fc.constant('set'), id, status) },
    { weight: 3, arbitrary: fc.tuple(fc.constantFrom('remove', 'restore'), id) },
    { weight: 2, arbitrary: planArguments.map((rest) => ['plan', ...rest]) },
  );
  const reached = new Set();
  const property = fc.property(fc.array(command, { minLength: 10, maxLength: 80, size: 'max' }), (sequence) => {
    const ws = workspace();
    for (const [name, ...rest] of sequence) ws[name](...rest);
    const breaches = ws.stream.history.filter(
      ({ stateAfter }) => activeIn(stateAfter).length > stateAfter.terms.webhook_limit,
    );
    expect(breaches).toEqual([]);
    for (const { type, data } of ws.stream.history) reached.add(data.no_room ? 'no room' : (data.reason ?? type));
  });
  fc.assert(property, SEEDED);
  expect([...reached]).toEqual(expect.arrayContaining(['downgrade', 'upgrade', 'user', 'no room', 'WebhookRestored']));
});

test("billing's newest decision stands, in whatever order and however often its messages come", () => {
  const messages = fc.array(planArguments, { minLength: 1, maxLength: 6 }).chain((decisions) => {
    const twice = [...decisions.keys(), ...decisions.keys()];
    return fc.tuple(fc.constant(decisions), fc.shuffledSubarray(twice, { minLength: twice.length }));
  });
  const property = fc.property(messages, ([decisions, order]) => {
    const ws = workspace();
    for (const n of order) expect(ws.plan(...decisions[n], BILLING_TIME + n)).toBeInstanceOf(Array);
    const [plan, limit = catalog.plan(plan).webhook_limit] = decisions.at(-1);
    expect(ws.stream.state.terms).toMatchObject({ plan, webhook_limit: limit });
  });
  fc.assert(property, SEEDED);
});

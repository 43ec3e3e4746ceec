import { openWorkspace } from '../support/api.js';
import { answer } from '../support/receiver.js';
import { onEachStack, ownReceiver, sharedService } from '../support/stacks.js';
import { until } from '../support/until.js';
import { problem, read, times } from './support/answers.js';
import { bodyOf, deliveryIdOf, holding, outcomes, publishMany, results, scene, sharedDns } from './support/scenes.js';
import { verifyInNode } from './support/verifiers.js';

const AT_ONCE = 32;

// No time limit runs out within these tests. What arrives has therefore not waited for anything that hangs.
const PATIENT = { CONNECT_TIMEOUT_MS: '60000', RESPONSE_TIMEOUT_MS: '60000', TURN_TIMEOUT_MS: '600000' };

onEachStack('queues', (stack) => {
  const dns = sharedDns();
  const service = sharedService(stack, () => ({ ...PATIENT, MAX_SENDERS: '100', DNS_SERVERS: dns().address }));

  /** A webhook with all its requests hanging, and three more deliveries waiting behind them. */
  async function backlog() {
    const held = holding();
    const parts = await scene(service(), held);
    const inFlight = await publishMany(parts.workspace, AT_ONCE);
    await parts.receiver.waitFor(AT_ONCE);
    return { ...parts, held, inFlight, waiting: await publishMany(parts.workspace, 3) };
  }

  test('a webhook gets 32 requests at once, and holds up no other webhook of its workspace', async () => {
    const { workspace, receiver, held, inFlight, waiting } = await backlog();
    const fast = await ownReceiver();
    await workspace.addWebhook(fast.url);

    const { id } = (await workspace.publish().expect(202)).body;
    await fast.waitFor(1);
    expect(receiver.requests).toHaveLength(AT_ONCE);

    held.release();
    expect(new Set(results(await outcomes(workspace, [...inFlight, ...waiting, id])))).toEqual(new Set(['succeeded']));
    expect(new Set(receiver.requests.map(deliveryIdOf)).size).toBe(receiver.requests.length);
  });

  test('a queue of thousands is sent whole and once from the log, and another webhook is served meanwhile', async () => {
    const held = holding();
    const { workspace, receiver, webhook } = await scene(service(), held);
    const fast = await ownReceiver();
    await workspace.addWebhook(fast.url, { events: ['page.updated'] });
    for (let batch = 0; batch < 5; batch++) await publishMany(workspace, 500);

    expect(results(await workspace.deliver({}, 'page.updated'))).toEqual(['succeeded']);
    held.release();

    await until(() => receiver.requests.length >= 2500, 60_000);
    expect(new Set(receiver.requests.map(deliveryIdOf)).size).toBe(2500);
    const numbers = receiver.requests.map((request) => bodyOf(request).data.n).sort((a, b) => a - b);
    expect(numbers).toEqual(times(2500, (n) => Math.floor(n / 5)));
    expect(await verifyInNode(webhook.secret, receiver.requests.at(-1)!)).toBe(true);
  });

  test.each<[string, string, (parts: Awaited<ReturnType<typeof backlog>>) => any]>([
    ['disabled', 'webhook_disabled', ({ user, webhook }) => user.patch(webhook.path, { status: 'disabled' })],
    ['deleted', 'webhook_deleted', ({ user, webhook }) => user.delete(webhook.path)],
    ['disabled by a downgrade', 'webhook_disabled', ({ workspace }) => workspace.setPlan('free')],
  ])('when a webhook is %s, its waiting deliveries are not sent and fail as %s', async (_what, code, turnOff) => {
    const parts = await backlog();
    expect((await turnOff(parts)).ok).toBe(true);
    parts.held.release();

    expect(results(await outcomes(parts.workspace, parts.waiting))).toEqual([code, code, code]);
    expect(parts.receiver.requests).toHaveLength(AT_ONCE);
  });

  test('a waiting delivery uses the URL and the secret of the moment when it starts', async () => {
    const { webhook, user, held } = await backlog();
    const moved = await ownReceiver();
    await user.patch(webhook.path, { url: moved.url }).expect(200);
    const { secret } = (await user.post(`${webhook.path}/rotate-secret`).expect(200)).body;
    held.release();

    for (const request of await moved.waitFor(3)) expect(await verifyInNode(secret, request)).toBe(true);
  });

  test('a test goes before the deliveries that are waiting', async () => {
    const open: any[] = [];
    const { workspace, webhook, receiver, user, sendTest } = await scene(service(), (_request, response) =>
      open.push(response),
    );
    await publishMany(workspace, AT_ONCE + 3);
    await receiver.waitFor(AT_ONCE);
    const testing = sendTest().then(({ body }) => body);
    await until(async () => (await read(user, `${webhook.path}/deliveries?event=webhook.test`)).data.length);

    receiver.respond(answer(200));
    open.pop().end();

    expect((await testing).status).toBe('succeeded');
    expect(bodyOf(receiver.requests[AT_ONCE]).event).toBe('webhook.test');
    for (const response of open) response.end();
  });

  test("a workspace with 25 hanging webhooks and a backlog leaves senders for another's event", async () => {
    const held = holding();
    const [greedy, hanging] = [
      await openWorkspace(service(), { plan: 'agency' }),
      await ownReceiver({ handler: held }),
    ];
    await Promise.all(times(25, () => greedy.addWebhook(hanging.url)));
    const eventIds = await publishMany(greedy, 10);
    await hanging.waitFor(25);

    const { workspace } = await scene(service());
    expect(results(await workspace.deliver())).toEqual(['succeeded']);

    held.release();
    expect(results(await outcomes(greedy, eventIds))).toEqual(Array(250).fill('succeeded'));
  });

  test('a name server that stays silent for 50 names holds up no other name', async () => {
    const names = times(50, (n) => `silent-${n}.example.com`);
    const receiver = await ownReceiver({ names: ['answered.example.com'] });
    const workspace = await openWorkspace(service(), { plan: 'enterprise' });
    for (const name of [...names, 'answered.example.com']) dns().set(name, ['127.0.0.1']);
    await Promise.all(names.map((name) => workspace.addWebhook(`https://${name}:${receiver.port}`)));
    await workspace.addWebhook(receiver.url);
    for (const name of names) dns().set(name, 'silent');

    const { id } = (await workspace.publish().expect(202)).body;
    await receiver.waitFor(1);

    const { deliveries } = await read(workspace.user, `${workspace.path}/events/${id}`);
    expect(results(deliveries.slice(0, 50))).toEqual(Array(50).fill('pending'));
    await workspace.addWebhook(receiver.url);
    await workspace.user
      .post(`${workspace.path}/webhooks`, { url: `https://${names[0]}:${receiver.port}`, events: ['page.published'] })
      .expect(problem(422, 'url_lookup_failed'));
  });
});

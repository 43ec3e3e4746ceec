import { createServer } from 'node:net';
import { client } from '../support/api.js';
import { listenOnLoopback } from '../support/loopback.js';
import { answer } from '../support/receiver.js';
import { freshMongoUrl } from '../support/servers.js';
import { onEachStack, onProductionStack, sharedService } from '../support/stacks.js';
import { until } from '../support/until.js';
import { ids, problem, read, retryLater, rows, times } from './support/answers.js';
import { startRelay } from './support/relay.js';
import { holding, scene } from './support/scenes.js';
import { verifyInNode } from './support/verifiers.js';

onEachStack('with the projections held back', (stack) => {
  let deadEnd: Awaited<ReturnType<typeof listenOnLoopback>>;
  const service = sharedService(stack, async () => {
    deadEnd = await listenOnLoopback(createServer((socket) => socket.destroy()));
    return { MONGODB_URL: `mongodb://127.0.0.1:${deadEnd.port}/views` };
  });
  afterAll(() => deadEnd.close());

  test('lists and readiness say so, while webhooks, the plan and a single delivery can be read', async () => {
    const { workspace, webhook, user, detail } = await scene(service());
    const [delivery] = await workspace.deliver();

    await user.get(`${webhook.path}/deliveries`).expect(problem(503, 'views_unavailable')).expect(retryLater);
    expect(await read(client(service().url), '/health/ready')).toMatchObject({ status: 'degraded', views: 'down' });
    expect(await read(user, `${workspace.path}/webhooks`)).toMatchObject({ data: [{ id: webhook.id }], behind: true });
    expect(await read(user, `${workspace.path}/plan`)).toMatchObject({ used: 1 });
    expect((await detail(delivery)).status).toBe('succeeded');
  });

  test('a delivery right after a rotation verifies only with the new secret', async () => {
    const { workspace, webhook, receiver, user } = await scene(service());
    await workspace.deliver();
    const { secret } = (await user.post(`${webhook.path}/rotate-secret`).expect(200)).body;
    await workspace.deliver();

    expect(await verifyInNode(secret, receiver.requests[1])).toBe(true);
    expect(await verifyInNode(webhook.secret, receiver.requests[1])).toBe(false);
  });

  test.each([
    ['succeeds', [200], 'already_delivered'],
    ['keeps failing', [500, 500], 'attempts_exhausted'],
  ])('of ten retries at once one is taken, for a server that %s', async (_what, statuses, finalCode) => {
    const { workspace, receiver, retry } = await scene(service(), answer(500));
    const [failed] = await workspace.deliver();
    const tenRetries = (seen: (code: string) => void) =>
      Promise.all(times(10, () => retry(failed).then(({ body }) => seen(body.code ?? 'taken'))));

    for (const status of statuses) {
      const [held, codes] = [holding(status), [] as string[]];
      receiver.respond(held);
      const retrying = tenRetries((code) => codes.push(code));
      await until(() => codes.length >= 9);
      held.release();
      await retrying;
      expect(codes).toEqual([...Array(9).fill('attempt_in_progress'), 'taken']);
    }
    await tenRetries((code) => expect(code).toBe(finalCode));
    expect(receiver.requests).toHaveLength(1 + statuses.length);
  });
});

onProductionStack('with views that can be read but not written', () => {
  let relay: Awaited<ReturnType<typeof startRelay>>;
  const service = sharedService('production', async () => {
    relay = await startRelay(freshMongoUrl(process.env.TEST_MONGODB_URL!));
    return { MONGODB_URL: relay.url };
  });
  afterAll(() => relay.close());
  afterEach(() => relay.resume());
  const stallWrites = () => relay.stall((chunk) => chunk.includes('updates\0'));

  test('a list waits, then answers and says that it is behind, and later catches up', async () => {
    const { workspace, webhook, user } = await scene(service());
    const list = `${webhook.path}/deliveries`;
    const [earlier] = await workspace.deliver();
    await rows(user, list);

    stallWrites();
    const { id } = (await workspace.publish().expect(202)).body;
    expect(await read(user, list)).toMatchObject({ data: expect.arrayContaining([earlier]), behind: true });
    relay.resume();

    const [later] = await workspace.finished(id);
    expect(ids(await until(() => rows(user, list)))).toEqual([later.id, earlier.id]);
  });

  test('the list of webhooks answers although a tested one is deleted while it waits', async () => {
    const { workspace, webhook, user, sendTest } = await scene(service());
    await sendTest().expect(200);
    await until(() => rows(user, `${workspace.path}/webhooks`));

    stallWrites();
    await workspace.publish().expect(202);
    await Promise.all([user.get(`${workspace.path}/webhooks`).expect(200), user.delete(webhook.path).expect(204)]);
  });
});

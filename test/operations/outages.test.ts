import { client } from '../support/api.js';
import { canLimitFiles, limitFiles } from '../support/full-disk.js';
import { answer } from '../support/receiver.js';
import { freshMongoUrl, freshPrefix, type Server, startEventStore, startMongo } from '../support/servers.js';
import { type Env, runCli } from '../support/service.js';
import { ownService } from '../support/stacks.js';
import {
  holdAnswers,
  idsAt,
  ownServer,
  publishMany,
  readiness,
  settledList,
  subscribe,
  withOwnServers,
} from './support.js';

withOwnServers('an outage', () => {
  let eventStore: Server;
  let mongo: Server;
  beforeAll(async () => void ([eventStore, mongo] = await Promise.all([startEventStore(), startMongo()])), 120_000);
  afterAll(() => Promise.all([eventStore?.stop(), mongo?.stop()]));

  const start = (env: Env = {}) =>
    ownService('embedded', {
      EVENTSTORE_URL: eventStore.url,
      EVENTSTORE_PREFIX: freshPrefix(),
      MONGODB_URL: freshMongoUrl(mongo.url),
      ...env,
    });

  test('of the event store gets publishers a 503, twice over, and the results of requests in flight are kept', async () => {
    const service = await start({ RESPONSE_TIMEOUT_MS: '60000' });
    const { workspace, receiver, webhook } = await subscribe(service);

    for (const round of [1, 2]) {
      const held = holdAnswers(receiver);
      await publishMany([service], workspace, 3);
      await receiver.waitFor(3 * round);
      await eventStore.kill();
      for (const response of held) response.writeHead(201).end();

      const refused = await workspace.publish().expect(503).expect('retry-after', /^\d+$/);
      expect(refused.body.code).toBe('log_unavailable');
      expect(await readiness(service, 'unavailable')).toMatchObject({ status: 503, body: { log: 'down' } });
      await client(service.url).get('/health/live').expect(200);

      await eventStore.restart();
      await readiness(service, 'ok');
      expect(await settledList(service, workspace, webhook)).toMatchObject(Array(3 * round).fill({ http_status: 201 }));
    }

    receiver.respond(answer(200));
    expect(await workspace.deliver()).toMatchObject([{ status: 'succeeded' }]);
    expect(new Set(idsAt(receiver)).size).toBe(7);
    expect(receiver.requests).toHaveLength(7);
  }, 120_000);

  (canLimitFiles ? test : test.skip)(
    "in which the event store's disk is full gives no false 202, and ends once there is room",
    async () => {
      const small = ownServer(await startEventStore());
      const service = await start({ EVENTSTORE_URL: small.url, RESPONSE_TIMEOUT_MS: '2000' });
      const { workspace, receiver, webhook } = await subscribe(service);
      const publish = (n: number) =>
        workspace.publish({ n, filler: 'x'.repeat(20_000) }).set('idempotency-key', `event-${n}`);
      limitFiles(small, 1_000_000);

      const answers = [];
      while (answers.every(({ ok }) => ok)) answers.push(await publish(answers.length));
      expect(answers.length).toBeGreaterThan(10);
      expect(answers.at(-1)).toMatchObject({ status: 503, headers: { 'retry-after': expect.any(String) } });

      // The server ends at a write that fails, and the new process has no limit.
      await small.restart();
      await readiness(service, 'ok');
      for (const { body } of answers.slice(0, -1)) {
        expect(await workspace.finished(body.id)).toMatchObject([{ status: 'succeeded' }]);
      }
      await publish(answers.length - 1).expect(202);
      expect(await settledList(service, workspace, webhook)).toHaveLength(answers.length);
      expect(new Set(idsAt(receiver)).size).toBe(answers.length);
    },
    120_000,
  );

  test('in which the event store only freezes leaves no publisher hanging', async () => {
    const service = await start();
    const { workspace } = await subscribe(service);

    await eventStore.kill('SIGSTOP');
    const { status } = await workspace.publish();
    await eventStore.kill('SIGCONT');

    expect(status).toBe(503);
    await readiness(service, 'ok');
    expect(await workspace.deliver()).toMatchObject([{ status: 'succeeded' }]);
  });

  test('of the event store stops a start, with the reason', async () => {
    const service = await start();
    await service.stop();
    await eventStore.kill();

    const { code, stderr } = await runCli(['serve'], service.env);
    await eventStore.restart();

    expect([code, stderr]).toEqual([1, expect.stringContaining(`EventStoreDB at 127.0.0.1:${eventStore.port}`)]);
  });

  test('of MongoDB stops only the lists, even across a restart of the service, and the views catch up', async () => {
    const service = await start();
    const { workspace, webhook } = await subscribe(service);
    await workspace.deliver();

    await mongo.kill();
    expect(await workspace.deliver()).toMatchObject([{ status: 'succeeded' }]);
    const refused = await workspace.user.get(`${webhook.path}/deliveries`).expect(503).expect('retry-after', /^\d+$/);
    expect(refused.body.code).toBe('views_unavailable');
    expect(await readiness(service, 'degraded')).toMatchObject({ status: 200, body: { views: 'down' } });
    await service.restart();
    expect(await workspace.deliver()).toMatchObject([{ status: 'succeeded' }]);

    await mongo.restart();
    await readiness(service, 'ok');
    expect(await settledList(service, workspace, webhook)).toHaveLength(3);
  }, 120_000);
});

import { statSync } from 'node:fs';
import { join } from 'node:path';
import { client } from '../support/api.js';
import { canLimitFiles, limitFiles } from '../support/full-disk.js';
import type { Service } from '../support/service.js';
import { forThisTest, onEachStack, onProductionStack, ownService } from '../support/stacks.js';
import { until } from '../support/until.js';
import { problem, retryLater, rows, times } from './support/answers.js';
import { startRelay } from './support/relay.js';
import { bodyOf, holding, outcomes, publishMany, results, scene } from './support/scenes.js';

const readiness = (service: Service, status: number) =>
  until(async () => (await client(service.url).get('/health/ready')).status === status, 15_000);

onEachStack('a full backlog', (stack) => {
  test('turns publishers away with Retry-After, first those of the workspace that filled it, and loses nothing', async () => {
    const service = await ownService(stack, { MAX_BACKLOG: '10', RESPONSE_TIMEOUT_MS: '60000' });
    const held = holding();
    const [first, second, third] = await Promise.all(times(3, () => scene(service, held)));
    const accepted: string[] = [];
    const untilRefused = ({ workspace }: typeof first) =>
      until(async () => {
        const response = await workspace.publish();
        if (response.ok) accepted.push(response.body.id);
        return response.ok ? undefined : response;
      });
    const keyed = await first.workspace.publish().set('idempotency-key', 'k').expect(202);

    for (const full of [first, second]) {
      const refused = await untilRefused(full);
      expect([429, 503]).toContain(refused.status);
      retryLater(refused);
      expect(accepted.length).toBeGreaterThanOrEqual(full === first ? 4 : 9);
    }
    await first.workspace.publish().expect(problem(429, 'backlog_full'));
    await first.workspace.publish().set('idempotency-key', 'k').expect(202, keyed.body);
    await third.workspace.publish().expect(problem(503, 'overloaded')).expect(retryLater);
    const events = [{ workspace: third.workspace.id, event: 'page.published', data: {} }];
    const batch = await third.workspace.admin.post('/v1/events/batch', { events }).expect(207).expect(retryLater);
    expect(batch.body.data).toMatchObject([{ status: 503, code: 'overloaded' }]);

    held.release();
    await until(() => first.receiver.requests.length + second.receiver.requests.length === accepted.length + 1);
    await until(async () => (await first.workspace.publish()).ok);
    expect(third.receiver.requests).toEqual([]);
  });
});

onProductionStack('a stalled log', () => {
  test('gets publishers a 503 with Retry-After, and sending the event again delivers it once', async () => {
    const relay = forThisTest(await startRelay(process.env.TEST_EVENTSTORE_URL!));
    const service = await ownService('production', { EVENTSTORE_URL: relay.url, RESPONSE_TIMEOUT_MS: '2000' });
    const { workspace, receiver } = await scene(service);
    const publish = (n: number) => workspace.publish({ n }).set('idempotency-key', `event-${n}`);
    await workspace.finished((await publish(0).expect(202)).body.id);

    // The appends get through in the end, after their publishers have been told that they may not have.
    relay.stall((chunk) => chunk.includes('EventPublished'));
    await Promise.all(
      times(20, (n) =>
        publish(n + 1)
          .expect(problem(503))
          .expect(retryLater),
      ),
    );
    relay.stall();
    await readiness(service, 503);
    await client(service.url).get('/health/live').expect(200);
    relay.resume();
    await readiness(service, 200);

    const eventIds = await Promise.all(times(21, async (n) => (await until(() => publish(n).expect(202))).body.id));
    expect(results(await outcomes(workspace, eventIds))).toEqual(Array(21).fill('succeeded'));
    expect(receiver.requests).toHaveLength(21);
  });

  test('does not hold up the answer to a bad event', async () => {
    const relay = forThisTest(await startRelay(process.env.TEST_EVENTSTORE_URL!));
    const service = await ownService('production', { EVENTSTORE_URL: relay.url });
    const { workspace } = await scene(service);
    const good = { workspace: workspace.id, event: 'page.published', data: {} };
    const events = [...times(400, () => good), { ...good, event: 'page.burnt' }];

    relay.stall((chunk) => chunk.includes('EventPublished'));
    const { body } = await workspace.admin.post('/v1/events/batch', { events }).expect(207);
    expect(body.data.slice(-2)).toMatchObject([{ status: 503 }, { status: 422, code: 'unknown_event_type' }]);
  });
});

(canLimitFiles ? describe : describe.skip)('a full disk (embedded)', () => {
  test('gives errors and never a false 202, and the service recovers when there is room again', async () => {
    const service = await ownService('embedded');
    const { workspace, webhook, receiver, user } = await scene(service);
    limitFiles(service.child, statSync(join(service.env.DATA_DIR!, 'log.sqlite-wal')).size + 1_000_000);

    const answers: any[] = [];
    const publish = async (n: number) => (answers[n] = await workspace.publish({ n, filler: 'x'.repeat(20_000) }));
    for (let n = 0; answers.filter(({ ok }) => !ok).length < 20; n += 4)
      await Promise.all(times(4, (i) => publish(n + i)));
    for (const refused of answers.filter(({ ok }) => !ok))
      [problem(503), retryLater].forEach((check) => check(refused));
    await user.get(webhook.path).expect(200);

    limitFiles(service.child, 'unlimited');
    await until(async () => (await publish(answers.length)).ok);
    const accepted = answers.flatMap(({ ok, body }, n) => (ok ? { n, id: body.id } : []));
    expect(accepted.length).toBeGreaterThan(1);
    expect(
      new Set(
        results(
          await outcomes(
            workspace,
            accepted.map(({ id }) => id),
          ),
        ),
      ),
    ).toEqual(new Set(['succeeded']));
    expect(receiver.requests.map((request) => bodyOf(request).data.n).sort((a, b) => a - b)).toEqual(
      accepted.map(({ n }) => n),
    );
    await until(async () => (await rows(user, `${webhook.path}/deliveries`)).length === accepted.length);

    await service.stop('SIGKILL');
    await service.restart();
    expect(await rows(user, `${webhook.path}/deliveries`, { status: 'success' })).toHaveLength(accepted.length);
  });

  test('shows in the output and in readiness', async () => {
    const service = await ownService('embedded');
    const { workspace } = await scene(service);
    limitFiles(service.child, 0);
    await workspace.publish().expect(problem(503));

    await readiness(service, 503);
    expect(service.output).toMatch(/"level":"error".*event log/);
    limitFiles(service.child, 'unlimited');
    await readiness(service, 200);
  });

  test('fails no waiting delivery as "no turn"', async () => {
    const service = await ownService('embedded', { WEBHOOK_CONCURRENCY: '1', TURN_TIMEOUT_MS: '4000' });
    const held = holding();
    const { workspace, receiver } = await scene(service, held);
    const eventIds = await publishMany(workspace, 5);
    await receiver.waitFor(1);

    limitFiles(service.child, 0);
    held.release();
    const overdue = performance.now() + 5000;
    await until(() => performance.now() > overdue);
    limitFiles(service.child, 'unlimited');

    expect(results(await outcomes(workspace, eventIds))).toEqual(Array(5).fill('succeeded'));
  });
});

import { client } from '../support/api.js';
import { answer } from '../support/receiver.js';
import { onEachStack, ownService } from '../support/stacks.js';
import { until } from '../support/until.js';
import { rows, times } from './support/answers.js';
import { bodyOf, deliveryIdOf, holding, outcomes, publishMany, results, scene } from './support/scenes.js';
import { verifyInNode } from './support/verifiers.js';

// On a shared log, a dead instance's claims are taken over after three response times.
const QUICK_TAKEOVER = { RESPONSE_TIMEOUT_MS: '3000' };

onEachStack('restarts', (stack) => {
  test('kill -9 under load loses no event that got a 202, and leaves no delivery pending', async () => {
    const service = await ownService(stack, QUICK_TAKEOVER);
    const { workspace, webhook, receiver, user } = await scene(service, (_request, response) =>
      setTimeout(() => response.end(), 20),
    );
    const accepted = new Map<number, string>();
    let next = 0;

    for (const acceptedAtKill of [150, 300]) {
      const publishers = times(16, async () => {
        for (;;) {
          const n = next++;
          const response = await workspace.publish({ n }).catch(() => undefined);
          if (!response) return;
          if (response.status === 202) accepted.set(n, response.body.id);
          if (accepted.size >= acceptedAtKill) await service.stop('SIGKILL');
        }
      });
      await Promise.all(publishers);
      await service.restart();
    }
    await until(
      async () => (await rows(user, `${webhook.path}/deliveries`, { status: 'pending' })).length === 0,
      60_000,
    );

    const logged = new Map((await rows(user, `${webhook.path}/deliveries`)).map((row) => [row.event_id, row]));
    const arrived = new Map(receiver.requests.map((request) => [deliveryIdOf(request), bodyOf(request).data.n]));
    expect(accepted.size).toBeGreaterThanOrEqual(300);
    for (const [n, eventId] of accepted) {
      expect(logged.get(eventId)).toMatchObject({ status: 'succeeded', attempt: 1 });
      expect(arrived.get(logged.get(eventId).id)).toBe(n);
    }
    expect(new Set(arrived.values()).size).toBe(arrived.size);
  }, 120_000);

  test('a delivery cut off by a crash is sent again with the same id and body, and uses up no attempt', async () => {
    const service = await ownService(stack, QUICK_TAKEOVER);
    const { workspace, webhook, receiver, detail } = await scene(service, () => service.child.kill('SIGKILL'));
    const publish = () => workspace.publish().set('idempotency-key', 'k');
    await publish().catch(() => undefined);
    await receiver.waitFor(1);
    await service.stop('SIGKILL');
    receiver.respond(answer(200));
    await service.restart();

    const [delivery] = await workspace.finished((await publish().expect(202)).body.id);

    const [first, second, ...more] = receiver.requests;
    expect([deliveryIdOf(second), second.body, more]).toEqual([deliveryIdOf(first), first.body, []]);
    expect(await verifyInNode(webhook.secret, second)).toBe(true);
    expect(await detail(delivery)).toMatchObject({ status: 'succeeded', attempt: 1, times_sent: 2 });
  });

  test('SIGTERM finishes and records what is in flight, and the next start sends the rest and no duplicates', async () => {
    const service = await ownService(stack, { WEBHOOK_CONCURRENCY: '4' });
    const held = holding();
    const { workspace, receiver, sendTest } = await scene(service, held);
    const testing = sendTest().then((response) => response);
    await receiver.waitFor(1);
    const eventIds = await publishMany(workspace, 40);
    await receiver.waitFor(4);

    // However long the service stays down, no delivery has missed its turn.
    await service.advanceClock(3_600_000);
    const stopping = service.stop('SIGTERM');
    await until(() =>
      client(service.url)
        .get('/health/ready')
        .then(
          ({ ok }) => !ok,
          () => true,
        ),
    );
    held.release();

    expect((await testing).body).toMatchObject({ status: 'succeeded' });
    expect(await stopping).toBe(0);
    await service.restart();
    expect(results(await outcomes(workspace, eventIds))).toEqual(Array(40).fill('succeeded'));
    expect(receiver.requests).toHaveLength(41);
    expect(service.output).not.toContain('"level":"error"');
  });

  test('large numbers keep their digits through a failure, a restart and a retry', async () => {
    const data = '{"n":9007199254740993,"p":1.10}';
    const service = await ownService(stack);
    const { workspace, receiver, retry, detail } = await scene(service, answer(500));
    const [failed] = await workspace.deliver(data);
    await service.restart();

    const { body: retried } = await retry(failed).expect(200);

    const shown = [await detail(failed), retried].map(({ request }) => request.body);
    expect(receiver.requests.map(({ body }) => body.toString())).toEqual(shown);
    for (const body of shown) expect(body).toContain(`"data":${data}`);
  });
});

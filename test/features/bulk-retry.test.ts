import { client, openWorkspace, signIn, tokenFor, type Workspace } from '../support/api.js';
import { answer } from '../support/receiver.js';
import type { Service } from '../support/service.js';
import { forThisTest, onEachStack, onProductionStack, ownService, sharedService } from '../support/stacks.js';
import { until } from '../support/until.js';
import { bodyOf, holding, webhookOn } from './support.js';

const ALWAYS = { from: '2000-01-01' };
const NONE = { already_delivered: 0, attempts_exhausted: 0, attempt_in_progress: 0, payload_erased: 0 };

/** A webhook with this many failed deliveries, whose receiver works again and has forgotten them. */
async function afterOutage(service: Service, failures: number) {
  const rig = await webhookOn(service, 500);
  const failed = await rig.deliver(failures);
  rig.receiver.requests.length = 0;
  rig.receiver.respond(answer(200));
  const path = `${rig.webhook.path}/bulk-retry`;
  const run = async (user = rig.user) => (await user.get(path).expect(200)).body.run;
  return {
    ...rig,
    failed,
    path,
    run,
    start: (period: object = ALWAYS) => rig.user.post(path, period),
    count: async (period: object = ALWAYS) => (await rig.user.get(`${path}/count`).query(period).expect(200)).body,
    ended: (user = rig.user) => until(() => run(user).then((found) => found.ended_at && found)),
  };
}

onEachStack('Retry all failed', (stack) => {
  const service = sharedService(stack);

  test('counts first, retries each chain once, and says what it skipped and why', async () => {
    const { failed, receiver, retry, count, start, ended, run, deliver } = await afterOutage(service(), 5);
    await retry(failed[0].id).expect(200);
    await deliver();
    receiver.respond(answer(500));
    for (const { id } of [failed[1], failed[1], failed[2]]) await retry(id).expect(200);
    receiver.respond(answer(200));
    receiver.requests.length = 0;
    const skipped = { ...NONE, already_delivered: 1, attempts_exhausted: 1 };

    expect(await count()).toEqual({ total: 5, retryable: 3, skipped, more: false, behind: false });
    expect(await run()).toBeNull();
    expect(receiver.requests).toEqual([]);
    await start().expect(202);

    expect(await ended()).toMatchObject({ status: 'completed', total: 5, succeeded: 3, failed: 0, skipped });
    const roots = receiver.requests.map((request) => bodyOf(request).delivery_root);
    expect(roots.toSorted()).toEqual(
      failed
        .slice(2)
        .map(({ id }) => id)
        .sort(),
    );
    expect(await count()).toMatchObject({ retryable: 0, skipped: { already_delivered: 4 } });
  });

  test('skips an event whose data has been erased, and leaves a history that the audit accepts', async () => {
    const own = await ownService(stack);
    const { workspace, failed, count, start, ended } = await afterOutage(own, 2);
    await workspace.admin.delete(`${workspace.path}/events/${failed[0].event_id}/payload`).expect(204);
    const skipped = { ...NONE, payload_erased: 1 };
    expect(await count()).toMatchObject({ retryable: 1, skipped });
    await start().expect(202);
    expect(await ended()).toMatchObject({ status: 'completed', succeeded: 1, skipped });
    await own.stop();
    expect(await own.cli(['audit', 'verify'])).toMatchObject({ code: 0 });
  });

  test('keeps to the period', async () => {
    const { failed, receiver, start, ended } = await afterOutage(service(), 4);
    await start({ from: failed[1].created_at, to: failed[2].created_at }).expect(202);
    expect(await ended()).toMatchObject({ total: 2, succeeded: 2 });
    expect(receiver.requests.map((request) => bodyOf(request).data.n)).toEqual([1, 2]);
  });

  test('goes oldest first, and stops after five failures in a row', async () => {
    const { receiver, start, ended } = await afterOutage(service(), 8);
    receiver.respond(answer(503));
    await start().expect(202);
    expect(await ended()).toMatchObject({ status: 'too_many_failures', succeeded: 0, failed: 5, total: 8 });
    expect(receiver.requests.map((request) => bodyOf(request).data.n)).toEqual([0, 1, 2, 3, 4]);
  });

  test('uses up no more than five attempts when the receiver breaks down at full speed', async () => {
    const { receiver, start, ended } = await afterOutage(service(), 12);
    receiver.respond((_, response) => response.writeHead(receiver.requests.length === 1 ? 200 : 500).end());
    await start().expect(202);
    expect(await ended()).toMatchObject({ status: 'too_many_failures', succeeded: 1, failed: 5 });
    expect(receiver.requests).toHaveLength(6);
  });

  test('goes on past the first page', async () => {
    const { workspace, receiver, start, ended, count } = await afterOutage(service(), 0);
    receiver.respond(answer(500));
    const events = Array.from({ length: 270 }, (_, n) => ({
      workspace: workspace.id,
      event: 'page.published',
      data: { n },
    }));
    await workspace.admin.post('/v1/events/batch', { events }).expect(202);
    await until(async () => (await count()).retryable === 270);
    receiver.respond(answer(200));
    await start().expect(202);
    expect(await ended()).toMatchObject({ status: 'completed', total: 270, succeeded: 270, skipped: NONE });
    expect(receiver.requests).toHaveLength(540);
  });

  test('starts with a single delivery, runs once at a time, and can be stopped and started again', async () => {
    const { user, path, receiver, start, ended } = await afterOutage(service(), 4);
    const gate = holding();
    receiver.respond(gate.handler);
    const starts = await Promise.all([start(), start(), start()]);
    expect(starts.map(({ body }) => body.code ?? body.run.status).sort()).toEqual([
      'bulk_retry_running',
      'bulk_retry_running',
      'running',
    ]);
    await receiver.waitFor(1);

    expect((await user.post(`${path}/stop`).expect(200)).body.run.status).toBe('stopping');
    gate.release(200);
    expect(await ended()).toMatchObject({ status: 'stopped', succeeded: 1 });
    expect(receiver.requests).toHaveLength(1);

    await start().expect(202);
    expect(await ended()).toMatchObject({ status: 'completed', succeeded: 3, skipped: { already_delivered: 1 } });
  });

  test('ends when the webhook is disabled, and uses up no further attempt', async () => {
    const { user, webhook, receiver, start, ended } = await afterOutage(service(), 3);
    const gate = holding();
    receiver.respond(gate.handler);
    await start().expect(202);
    await receiver.waitFor(1);
    await user.patch(webhook.path, { status: 'disabled' }).expect(200);
    gate.release(200);
    expect(await ended()).toMatchObject({ status: 'webhook_off', succeeded: 1, failed: 0 });
    expect((await start().expect(409)).body.code).toBe('webhook_disabled');
  });

  test.each<[string, (own: Service, workspace: Workspace) => Promise<unknown>]>([
    ['access_revoked', (_own, { admin, path }) => admin.delete(`${path}/users/user-1/sessions`).expect(204)],
    ['time_limit', (own) => own.advanceClock(12 * 3_600_000)],
  ])('ends as %s, and makes no further attempt', async (status, cause) => {
    const own = await ownService(stack);
    const { workspace, receiver, start, ended } = await afterOutage(own, 3);
    const gate = holding();
    receiver.respond(gate.handler);
    await start().expect(202);
    await receiver.waitFor(1);
    await cause(own, workspace);
    gate.release(200);
    expect(await ended(await signIn(own, workspace.id, 'user-2'))).toMatchObject({ status, succeeded: 1 });
    expect(receiver.requests).toHaveLength(1);
  });

  test("is for the workspace's own users alone", async () => {
    const { workspace, webhook, path } = await afterOutage(service(), 0);
    const other = await openWorkspace(service());
    for (const caller of [workspace.admin, await tokenFor(service(), 'workspace', workspace.id)]) {
      await caller.post(path, ALWAYS).expect(403);
      await caller.post(`${path}/stop`).expect(403);
    }
    const foreign = `${other.path}/webhooks/${webhook.id}/bulk-retry`;
    await other.user.post(foreign, ALWAYS).expect(404);
    await other.user.post(`${foreign}/stop`).expect(404);
    await other.user.get(foreign).expect(404);
    await other.user.get(`${foreign}/count`).query(ALWAYS).expect(404);
  });

  test('names what is wrong with a period', async () => {
    const { start } = await afterOutage(service(), 0);
    for (const period of [{}, { from: 'yesterday' }, { from: '2026-02-02', to: '2026-02-01' }]) {
      expect((await start(period).expect(422)).body.errors[0].field).toBe('from');
    }
  });

  test('waits out a rate limit that is slower than a single retry would wait', async () => {
    const impatient = await ownService(stack, { TURN_TIMEOUT_MS: '50', RESPONSE_TIMEOUT_MS: '2000' });
    const { user, webhook, workspace, start, ended } = await afterOutage(impatient, 1);
    await user.patch(webhook.path, { rate_limit_per_s: 1 }).expect(200);
    for (let n = 0; n < 7; n++) await workspace.publish().expect(202);
    await start().expect(202);
    expect(await ended()).toMatchObject({ status: 'completed', succeeded: 1, failed: 0 });
  });

  test('shows as interrupted after a shutdown, and a new run does the rest', async () => {
    const own = await ownService(stack);
    const { user, webhook, receiver, start, run, ended } = await afterOutage(own, 12);
    await user.patch(webhook.path, { rate_limit_per_s: 1 }).expect(200);
    await start().expect(202);
    await receiver.waitFor(2);
    expect(await own.stop()).toBe(0);
    await own.restart();

    expect(await run()).toMatchObject({ status: 'interrupted', failed: 0 });
    await user.patch(webhook.path, { rate_limit_per_s: null }).expect(200);
    await start().expect(202);
    expect(await ended()).toMatchObject({ status: 'completed' });
    const arrived = await receiver.waitFor(12);
    expect(new Set(arrived.map((request) => bodyOf(request).data.n)).size).toBe(12);
  });

  test('shows as interrupted after a crash', async () => {
    const own = await ownService(stack);
    const { receiver, start, run, ended } = await afterOutage(own, 3);
    receiver.respond(holding().handler);
    await start().expect(202);
    await receiver.waitFor(1);
    await own.stop('SIGKILL');
    receiver.respond(answer(200));
    await own.restart();
    // On a shared log, only its silence shows that the run's instance is gone.
    if (stack === 'production') await own.advanceClock(31_000);

    expect(await run()).toMatchObject({ status: 'interrupted' });
    await start().expect(202);
    expect(await ended()).toMatchObject({ status: 'completed', succeeded: 2 });
  });
});

onProductionStack('Retry all failed on two instances', () => {
  test('the other instance reports the progress, refuses a second run, and stops the first', async () => {
    const first = await ownService('production');
    const second = forThisTest(await first.sibling());
    const { user, path, receiver, start, run, ended } = await afterOutage(first, 10);
    const elsewhere = client(second.url, user.headers);
    const gate = holding();
    receiver.respond((request, response) =>
      (receiver.requests.length === 1 ? answer(200) : gate.handler)(request, response),
    );
    await start().expect(202);

    await until(async () => (await run(elsewhere)).succeeded === 1);
    await receiver.waitFor(6);
    await elsewhere.post(path, ALWAYS).expect(409);
    await elsewhere.post(`${path}/stop`).expect(200);
    gate.release(200);
    expect(await ended(elsewhere)).toMatchObject({ status: 'stopped', succeeded: 6 });
  });
});

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { openLog } from '../../src/app/stores.js';
import { type EventLog, NO_STREAM } from '../../src/log/event-log.js';
import { serviceOrigin, stamp } from '../../src/log/origin.js';
import { randomEventId } from '../../src/publications/ids.js';
import { parseSettings } from '../../src/settings/settings.js';
import { adminOf, bearer, openWorkspace, tokenFor, type Workspace } from '../support/api.js';
import { answer } from '../support/receiver.js';
import type { Service } from '../support/service.js';
import { onEachStack, onProductionStack, ownReceiver, ownService, sharedService } from '../support/stacks.js';
import { until } from '../support/until.js';
import { DAY_MS, eventfulWorkspace, history, withLog } from './support.js';

/** Those of these events' sealed payloads that the log still holds. */
async function storedPayloads(service: Service, ...ids: string[]): Promise<Buffer[]> {
  const log = await openLog(parseSettings(service.env), { readOnly: true });
  const events = await Promise.all(ids.map((id) => log.read(`event-${id}`))).finally(() => log.close());
  return events.flat().flatMap(({ type, data }) => (type === 'Payload' ? [data as Buffer] : []));
}

const untilGone = (service: Service, ...ids: string[]) =>
  until(async () => (await storedPayloads(service, ...ids)).length === 0);

const erasures = (service: Service, workspace: string) =>
  history(adminOf(service), { workspace, type: 'PayloadErased', limit: 250 });

async function append(log: EventLog, stream: string, workspace: string, ...events: any[]) {
  const last = (await log.read(stream)).at(-1);
  await log.append(stream, last?.revision ?? NO_STREAM, stamp(events, serviceOrigin(workspace), Date.now()));
}

async function publishMany(workspace: Workspace, count: number): Promise<string[]> {
  const ids = [];
  while (ids.length < count) {
    const event = { workspace: workspace.id, event: 'page.published', data: {} };
    const events = Array(Math.min(500, count - ids.length)).fill(event);
    const { body } = await workspace.admin.post('/v1/events/batch', { events }).expect(202);
    ids.push(...body.data.map(({ id }: any) => id));
  }
  return ids;
}

const expectSoundLog = async (service: Service) =>
  expect(await service.cli(['audit', 'verify', '--views'])).toMatchObject({ code: 0 });

onEachStack('erasure', (stack) => {
  const service = sharedService(stack);

  test('an erased payload and its responses cannot be read, even after a rebuild, and a retry says why', async () => {
    const workspace = await openWorkspace(service());
    const webhook = await workspace.addWebhook((await ownReceiver({ handler: answer(500, 'echo: Erika') })).url);
    const [[delivery], [kept]] = [await workspace.deliver({ name: 'Erika' }), await workspace.deliver({ name: 'Max' })];
    const detail = async (id: string) =>
      (await workspace.user.get(`${webhook.path}/deliveries/${id}`).expect(200)).body;
    const erase = () => workspace.admin.delete(`${workspace.path}/events/${delivery.event_id}/payload`).expect(204);

    await Promise.all([erase(), erase()]);
    expect(await service().cli(['rebuild'])).toMatchObject({ code: 0 });

    expect(await detail(delivery.id)).toMatchObject({
      payload_erased: true,
      request: { body: null },
      response: { status: 500, body: null },
    });
    expect((await detail(kept.id)).request.body).toContain('Max');
    expect(await storedPayloads(service(), delivery.event_id)).toEqual([]);
    const retry = await workspace.user.post(`${webhook.path}/deliveries/${delivery.id}/retry`).expect(409);
    expect(retry.body.code).toBe('payload_erased');
    expect(await erasures(service(), workspace.id)).toMatchObject([
      { actor: { type: 'token', id: 'admin' }, data: { event_id: delivery.event_id, reason: 'request' } },
    ]);
  });

  test("only an admin erases, and only by the event's own id and workspace", async () => {
    const [workspace, other] = [await eventfulWorkspace(service()), await openWorkspace(service())];
    const { id, event_id } = workspace.failed;
    const auditor = await tokenFor(service(), 'auditor');

    for (const caller of [workspace.user, auditor]) {
      await caller.delete(`${workspace.path}/events/${event_id}/payload`).expect(403);
      await caller.delete(workspace.path).expect(403);
    }
    await workspace.admin.delete(`${other.path}/events/${event_id}/payload`).expect(404);
    await workspace.admin.delete(`${workspace.path}/events/${id}/payload`).expect(404);
    expect(await storedPayloads(service(), event_id)).toHaveLength(1);
  });

  test("an API key fetches a dead letter's data, and nothing of another workspace", async () => {
    const [own, other] = [await eventfulWorkspace(service()), await eventfulWorkspace(service())];
    const { body: made } = await own.user.post(`${own.path}/api-keys`, { name: 'backfill' }).expect(201);
    const key = bearer(service().url, made.token);

    const [letter] = (await key.get(`${own.webhooks[1].path}/dead-letters`).expect(200)).body.data;
    const { body } = await key.get(`${own.webhooks[1].path}/deliveries/${letter.delivery_root}`).expect(200);

    expect(JSON.parse(body.request.body).data).toEqual({ name: 'payload-text' });
    await key.get(`${other.webhooks[1].path}/dead-letters`).expect(403);
    await key.get(`${own.path}/webhooks/${other.webhooks[1].id}/dead-letters`).expect(404);
    await key.get(`${own.webhooks[1].path}/deliveries/${other.failed.id}`).expect(404);
  });

  test('closing a workspace ends its sessions and keys and erases its payloads, and the history stays', async () => {
    const [workspace, other] = [await eventfulWorkspace(service()), await eventfulWorkspace(service())];
    const key = await tokenFor(service(), 'workspace', workspace.id);
    const before = await history(workspace.admin, { workspace: workspace.id });

    await workspace.admin.delete(workspace.path).expect(204);
    expect(await storedPayloads(service(), workspace.failed.event_id)).toEqual([]);
    await workspace.admin.delete(workspace.path).expect(204);

    for (const caller of [workspace.user, key]) await caller.get(`${workspace.path}/webhooks`).expect(401);
    await workspace.publish().expect(410);
    await workspace.setPlan('agency').expect(410);
    expect(await history(await tokenFor(service(), 'auditor', workspace.id))).toMatchObject([
      ...before,
      { type: 'WorkspaceClosed', actor: { id: 'admin' } },
      { type: 'PayloadErased', data: { reason: 'workspace_closed' } },
      { type: 'TokenIssued' },
    ]);
    expect(await storedPayloads(service(), other.failed.event_id)).toHaveLength(1);
    await expectSoundLog(service());
  });

  test('a crash between the event and the removal of the bytes is repaired', async () => {
    const own = await ownService(stack);
    const { id, failed } = await eventfulWorkspace(own);
    await own.stop();
    const erased = { type: 'PayloadErased', data: { event_id: failed.event_id, reason: 'request' } };
    await withLog(own.env, (log) => append(log, `event-${failed.event_id}`, id, erased));
    expect(await storedPayloads(own, failed.event_id)).toHaveLength(1);

    await own.restart();

    await untilGone(own, failed.event_id);
  });

  test('closing a large workspace goes on after a crash, and erases each payload once', async () => {
    const own = await ownService(stack, { SENDING: 'off' });
    const workspace = await openWorkspace(own);
    await workspace.addWebhook((await ownReceiver()).url);
    const ids = await publishMany(workspace, 1500);

    workspace.admin.delete(workspace.path).end(() => undefined);
    await untilGone(own, ids[0]);
    await own.stop('SIGKILL');
    await own.restart();

    await until(async () => (await erasures(own, workspace.id)).length === ids.length);
    await untilGone(own, ...ids);
  });

  test('an event that lands after its workspace has closed is erased too', async () => {
    const own = await ownService(stack);
    const { id, path, admin, webhooks } = await eventfulWorkspace(own);
    await admin.delete(path).expect(204);
    await own.stop();
    const event_id = randomEventId();
    const published = { event_id, event: 'page.published', webhook_ids: [webhooks[0].id], payload_bytes: 2 };
    await withLog(own.env, async (log) => {
      await log.saveMark('erasure', await log.head());
      const events = [
        { type: 'Payload', data: Buffer.from('{}') },
        { type: 'EventPublished', data: published },
      ];
      await append(log, `event-${event_id}`, id, ...events);
    });

    await own.restart();

    await untilGone(own, event_id);
  });

  test('retention erases payloads as they come of age, and by default nothing', async () => {
    const own = await ownService(stack);
    const workspace = await openWorkspace(own);
    await workspace.addWebhook((await ownReceiver()).url);
    const [old] = await workspace.deliver();
    await own.advanceClock(20 * DAY_MS);
    const [young] = await workspace.deliver();
    await own.advanceClock(20 * DAY_MS);
    await own.restart();
    expect(await erasures(own, workspace.id)).toEqual([]);

    await own.restart({ RETENTION_DAYS: '30' });
    await untilGone(own, old.event_id);
    expect(await storedPayloads(own, young.event_id)).toHaveLength(1);
    await own.advanceClock(10 * DAY_MS);
    await untilGone(own, young.event_id);

    const byAge = { actor: { type: 'service' }, data: { reason: 'retention' } };
    expect(await erasures(own, workspace.id)).toMatchObject([byAge, byAge]);
  });

  test('retention waits for a delivery that is still to be sent, through a restart, and holds no other up', async () => {
    const own = await ownService(stack, { RETENTION_DAYS: '1', SENDING: 'off' });
    const [waiting, receiver] = [await openWorkspace(own), await ownReceiver()];
    await waiting.addWebhook(receiver.url);
    const { body: unsent } = await waiting.publish({ name: 'Erika' }).expect(202);
    await own.stop();
    const event_id = randomEventId();
    const events = [
      { type: 'Payload', data: Buffer.from('{}') },
      { type: 'EventPublished', data: { event_id, event: 'page.published', webhook_ids: [], payload_bytes: 2 } },
    ];
    await withLog(own.env, (log) => append(log, `event-${event_id}`, waiting.id, ...events));
    await own.restart();

    await own.advanceClock(2 * DAY_MS);
    await untilGone(own, event_id);
    expect(await storedPayloads(own, unsent.id)).toHaveLength(1);
    await own.restart({ SENDING: 'on' });

    expect((await receiver.waitFor(1))[0].body.toString()).toContain('Erika');
    await untilGone(own, unsent.id);
  });
});

test("an erased payload's bytes leave the embedded files", async () => {
  const service = await ownService('embedded');
  const workspace = await eventfulWorkspace(service);
  const [sealed] = await storedPayloads(service, workspace.failed.event_id);
  const filesWith = (bytes: Buffer | string) =>
    readdirSync(service.env.DATA_DIR!, { recursive: true, withFileTypes: true }).filter(
      (entry) => entry.isFile() && readFileSync(join(entry.parentPath, entry.name)).includes(bytes),
    );
  expect(filesWith(sealed)).not.toEqual([]);

  await workspace.admin.delete(`${workspace.path}/events/${workspace.failed.event_id}/payload`).expect(204);

  const traces = [sealed.subarray(0, 16), sealed.subarray(-16), 'payload-text', 'response-text'];
  expect(traces.flatMap(filesWith)).toEqual([]);
});

onProductionStack('erasure by two instances', () => {
  test('closing amid publishing, and retention, erase each payload once', async () => {
    const one = await ownService('production', { RETENTION_DAYS: '1' });
    const two = await one.sibling();
    try {
      const [closing, ageing, receiver] = [await openWorkspace(two), await openWorkspace(one), await ownReceiver()];
      for (const workspace of [closing, ageing]) await workspace.addWebhook(receiver.url);
      const [aged, accepted] = [await publishMany(ageing, 100), await publishMany(closing, 100)];
      const publishers = Array.from({ length: 4 }, async () => {
        for (let reply; (reply = await closing.publish()).status !== 410;) accepted.push(reply.body.id);
      });

      await adminOf(one).delete(closing.path);
      await Promise.all([...publishers, one.advanceClock(2 * DAY_MS), two.advanceClock(2 * DAY_MS)]);
      await untilGone(one, ...aged, ...accepted);

      expect(await erasures(one, closing.id)).toHaveLength(accepted.length);
      expect(await erasures(two, ageing.id)).toHaveLength(aged.length);
      await expectSoundLog(one);
    } finally {
      await two.close();
    }
  });
});

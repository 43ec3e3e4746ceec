import { randomUUID } from 'node:crypto';
import { deliveryTable } from '../../projections/deliveries.js';
import { historyTable } from '../../projections/history.js';
import { openStoresBeside } from '../../src/app/stores.js';
import { NO_STREAM, type Stored } from '../../src/log/event-log.js';
import { parseSettings } from '../../src/settings/settings.js';
import { openWorkspace } from '../support/api.js';
import { Service, storesOn } from '../support/service.js';
import { forThisTest, onEachStack, ownReceiver, ownService, sharedService } from '../support/stacks.js';
import { asAuditor, codesIn, DAY_MS, eventfulWorkspace, eventsOf, fileOf, withLog } from './support.js';

type Events = Stored<any>[];

const first = (events: Events, type: string) => events.find((event) => event.type === type)!;
const withData = (event: Stored<any>, changes: object) => ({ ...event, data: { ...event.data, ...changes } });
const change = (type: string, changes: object) => (events: Events) =>
  events.map((event) => (event === first(events, type) ? withData(event, changes) : event));
const remove = (type: string) => (events: Events) => events.filter((event) => event !== first(events, type));

/** Adds a redelivery to the chain of the first event of this type. */
const redeliver = (type: string, attempt: number) => (events: Events) => {
  const { stream, data } = first(events, type);
  const delivery_id = data.delivery_id.slice(0, -1) + attempt;
  const meta = { ...events.at(-1)!.meta };
  return [...events, { stream, meta, type: 'RedeliveryRequested', data: { ...data, delivery_id, attempt } }];
};

onEachStack('verifying a log', (stack) => {
  const service = sharedService(stack);
  let [events, keyring, earlier]: [Events, Stored[], string] = [[], [], ''];

  beforeAll(async () => {
    const workspace = await eventfulWorkspace(service());
    await workspace.user.post(`${workspace.webhooks[0].path}/rotate-secret`).expect(200);
    earlier = fileOf(service(), 'earlier.ndjson');
    await asAuditor(service().url, service().adminToken, 'export', '-o', earlier);
    await service().stop();
    [events, keyring] = await withLog(service().env, async (log) => [await eventsOf(log), await log.read('keyring')]);
  });

  /** The settings of a copy of the log, written anew with gapless revisions, as a careful forger would. */
  async function forge(tamper: (events: Events) => any[]) {
    const env = { ...service().env, ...storesOn(stack), DATA_DIR: fileOf(service(), 'forged'), PORT: '0' };
    await withLog(env, async (log) => {
      await log.append('keyring', NO_STREAM, keyring);
      for (const event of tamper(events)) {
        const last = (await log.read(event.stream)).at(-1);
        if (event.type === 'EventPublished' && !last) await log.appendTruncated(event.stream, 1, [event]);
        else await log.append(event.stream, last?.revision ?? NO_STREAM, [event]);
      }
    });
    return env;
  }

  test('a faithful copy has no findings', async () => {
    const result = await service().cli(['audit', 'verify', earlier, '--database'], await forge((all) => all));
    expect(result).toMatchObject({ code: 0, stdout: expect.stringContaining(`Checked ${events.length} events`) });
  });

  test.each<[string, (events: Events) => any[], string]>([
    ['a fourth attempt', redeliver('DeadLettered', 4), 'too_many_attempts'],
    ['an attempt after success', redeliver('DeliverySucceeded', 2), 'attempt_after_success'],
    ['more active webhooks than the limit', change('PlanUpgraded', { webhook_limit: 1 }), 'over_limit'],
    ['a dead letter without three failures', remove('DeliveryFailed'), 'early_dead_letter'],
    ['a third failure without a dead letter', remove('DeadLettered'), 'missing_dead_letter'],
    ['a success that was never sent', remove('DeliveryAttempted'), 'success_without_attempt'],
    ['a delivery to a webhook that never was', remove('WebhookCreated'), 'unknown_webhook'],
    ['an event without its fields', change('EventPublished', { webhook_ids: null }), 'malformed_event'],
  ])('%s is reported with its stream and position', async (_, tamper, finding) => {
    const { code, stdout } = await service().cli(['audit', 'verify'], await forge(tamper));

    expect(stdout).toMatch(new RegExp(`^${finding}: stream \\S+, revision \\d+, position \\d+: `, 'm'));
    expect(code).toBe(2);
  });

  const rotation = (all: Events, at: number) => {
    const { meta, ...rest } = first(all, 'SecretRotated');
    return { ...rest, meta: { ...meta, at } };
  };
  const link = (all: Events) => ({ ...first(all, 'SignInLinkIssued'), stream: `signin-${randomUUID()}` });

  test.each<[string, (events: Events) => any[], string]>([
    ['a changed event', change('DeliverySucceeded', { http_status: 204 }), 'event_changed'],
    ['a change to a field that exports hide', change('SecretRotated', { sealed_secret: 'AAAA' }), 'event_changed'],
    ['a removed event', remove('SessionStarted'), 'event_removed'],
    ['a removed last event', remove('SecretRotated'), 'event_removed'],
    ['reordered events', (all) => [all[1], all[0], ...all.slice(2)], 'event_moved'],
    ['an inserted event', (all) => all.toSpliced(3, 0, link(all)), 'event_inserted'],
    [
      'an appended event with an old date',
      (all) => [...all, { ...link(all), meta: rotation(all, Date.now() - DAY_MS).meta }],
      'event_backdated',
    ],
  ])('%s is caught by an auditor with an earlier export', async (_, tamper, finding) => {
    const forged = forThisTest(await Service.start(await forge(tamper)));

    const { code, stdout } = await asAuditor(forged.url, forged.adminToken, 'verify', earlier);

    expect({ code, findings: codesIn(stdout) }).toEqual({ code: 2, findings: [finding] });
  });

  test('an event of an unknown type is listed without its data', async () => {
    const unknown = (all: Events) => [...all, { ...link(all), type: 'Novel', data: { secret: 'hush' } }];
    const { stdout } = await service().cli(['audit', 'export'], await forge(unknown));

    expect(JSON.parse(stdout.trimEnd().split('\n').at(-2)!)).toEqual(
      expect.objectContaining({ type: 'Novel', data: {} }),
    );
  });
});

onEachStack('verifying the views', (stack) => {
  test('finds nothing beside a service that is delivering', async () => {
    const service = await ownService(stack);
    await eventfulWorkspace(service);
    const workspace = await openWorkspace(service);
    await workspace.addWebhook((await ownReceiver()).url);
    let verified = false;
    const traffic = (async () => {
      while (!verified) await workspace.publish().expect(202);
    })();

    const result = await service.cli(['audit', 'verify', '--views'], { AUDIT_URL: service.url });
    verified = true;
    await traffic;

    expect(result).toMatchObject({ code: 0, stdout: expect.stringMatching(/the views.*\nNo findings/) });
  });

  test('reports a changed row, an added one and a hidden event', async () => {
    const service = await ownService(stack);
    const workspace = await eventfulWorkspace(service);
    await workspace.admin.get('/v1/audit/events').expect(200);
    await service.stop();
    const { generations, close } = await openStoresBeside(parseSettings(service.env));
    const views = await generations.open((await generations.current())!);
    const [row] = await views.scan(deliveryTable, { limit: 1 });
    const [chunk] = await views.scan(historyTable, { limit: 1 });
    await views.put(deliveryTable, [
      { ...row, position: row.position + 1, data: { ...row.data, http_status: 418 } },
      { ...row, id: 'invented' },
    ]);
    await views.put(historyTable, [{ ...chunk, position: chunk.position + 1, data: { words: [], numbers: [] } }]);
    await close();

    const { code, stdout } = await service.cli(['audit', 'verify', '--views']);

    expect(stdout).toContain(`row_differs: table deliveries, row ${row.id}`);
    expect(stdout).toContain('row_unfounded: table deliveries, row invented');
    expect(stdout).toContain('row_missing: table history, row @/all/');
    expect(code).toBe(2);
  });
});

import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { readKeyring } from '../../src/keys/open-keyring.js';
import { NO_STREAM, START, type Stamped, type Stored } from '../../src/log/event-log.js';
import { markCopyBegun, unfinishedCopyOf } from '../../src/migration/markers.js';
import { readEnvFile } from '../../src/settings/environment.js';
import { blob, fact, range } from '../stores/support.js';
import { bearer, tokenFor } from '../support/api.js';
import { answer } from '../support/receiver.js';
import { type Env, MAIN, type Service, storesOn } from '../support/service.js';
import { onProductionStack, ownService } from '../support/stacks.js';
import { until } from '../support/until.js';
import { historyOf, logOf, publishMany, refusal, settledList, subscribe } from './support.js';

const contentOf = (events: Stored[]) => events.map(({ position, ...content }) => content);

async function expectSameHistory(service: Service, target: Env) {
  const original = await historyOf({ DATA_DIR: service.env.DATA_DIR });
  expect(contentOf(await historyOf({ ...service.env, ...target }))).toEqual(contentOf(original));
}

/** A stopped service whose log also holds these appends. */
async function stoppedWith(appends: [stream: string, revision: number, events: Stamped[]][]) {
  const service = await ownService('embedded');
  await service.stop();
  const log = await logOf(service.env, { readOnly: false });
  await Promise.all(appends.map((append) => log.append(...append)));
  return { service, log };
}

onProductionStack('migrate', () => {
  test('carries over secrets, tokens, history, erasures, attempt counts and what was waiting', async () => {
    const service = await ownService('embedded');
    const { workspace, receiver, webhook } = await subscribe(service);
    const publisher = await tokenFor(service, 'publisher');
    const publishOnce = () =>
      publisher.post(`${workspace.path}/events`, { event: 'page.published', data: {} }).set('idempotency-key', 'k');
    const { body: keyed } = await publishOnce().expect(202);
    const [erased] = await publishMany([service], workspace, 50);
    await settledList(service, workspace, webhook);
    await workspace.admin.delete(`${workspace.path}/events/${erased}/payload`).expect(204);
    receiver.respond(answer(500, 'no'));
    const [failed] = await workspace.deliver('{"n":9007199254740993}');
    const retry = () => workspace.user.post(`${webhook.path}/deliveries/${failed.id}/retry`);
    await retry().expect(200);
    const list = await settledList(service, workspace, webhook);
    const details = () =>
      Promise.all(list.map(async ({ id }) => (await workspace.user.get(`${webhook.path}/deliveries/${id}`)).body));
    const before = await details();
    expect(before.filter((detail) => detail.payload_erased)).toHaveLength(1);
    await service.restart({
      SENDING: 'off',
      MASTER_KEY: `${randomBytes(32).toString('hex')},${service.env.MASTER_KEY}`,
    });
    const { body: waiting } = await workspace.publish().expect(202);
    await service.stop();
    expect(await service.cli(['audit', 'export', '--output', 'before.ndjson'])).toMatchObject({ code: 0 });
    const target = storesOn('production');

    const { code, stdout, stderr } = await service.cli(['migrate'], target);

    expect([code, stderr]).toEqual([0, expect.stringMatching(/Copying events[^]*Checking/)]);
    expect(stdout).toMatch(/Copied and checked \d+ events[^]*MASTER_KEY/);
    await expectSameHistory(service, target);
    const sent = receiver.requests.length;
    await service.restart({ ...target, SENDING: 'on' });
    await workspace.finished(waiting.id);
    expect((await settledList(service, workspace, webhook)).slice(1)).toEqual(list);
    expect(await details()).toEqual(before);
    expect((await publishOnce().expect(202)).body).toEqual(keyed);
    expect((await retry().expect(200)).body.attempt).toBe(3);
    expect((await retry().expect(409)).body.code).toBe('attempts_exhausted');
    expect(receiver.requests).toHaveLength(sent + 2);
    expect(await service.cli(['audit', 'verify', 'before.ndjson', '--views'])).toMatchObject({ code: 0 });
  }, 120_000);

  test('splits what is too large for one append, and keeps the order of streams that take turns', async () => {
    const large = () => fact({ text: 'é'.repeat(3000) });
    const { service, log } = await stoppedWith([
      ['wide', NO_STREAM, [blob(randomBytes(768 * 1024)), ...range(400).map(large)]],
      ...range(3000).map((n): [string, number, Stamped[]] => [`turns-${n % 7}`, Math.floor(n / 7) - 1, [fact({ n })]]),
    ]);
    const target = storesOn('production');

    expect(await service.cli(['migrate'], target)).toMatchObject({ code: 0 });

    await expectSameHistory(service, target);
    const [copied] = await (await logOf({ ...service.env, ...target })).read('wide');
    expect((copied.data as Buffer).equals((await log.read('wide'))[0].data as Buffer)).toBe(true);
  });

  test('leaves a half-copied log unfit to serve, and goes on from there, with what was erased meanwhile', async () => {
    const { service, log } = await stoppedWith(range(4000).map((n) => [`s-${n}`, NO_STREAM, [blob('x'), fact({ n })]]));
    const target = storesOn('production');
    const env = { ...service.env, ...target };
    const copy = await logOf(env);
    const child = spawn(process.execPath, [MAIN, 'migrate'], { env, stdio: 'ignore' });
    await until(async () => (await copy.head()) > START).finally(() => child.kill('SIGKILL'));
    await once(child, 'exit');

    for (const command of ['serve', 'rebuild']) {
      expect(await service.cli([command], target)).toMatchObject(refusal('migration into this log has not finished'));
    }
    await log.append('s-0', 1, [fact()]);
    await log.truncate('s-0', 1);
    const resumed = await service.cli(['migrate'], target);

    expect(resumed).toMatchObject({ code: 0, stderr: expect.stringContaining('an earlier run') });
    await expectSameHistory(service, target);
    expect(await copy.read('s-0')).toMatchObject([{ revision: 1 }, { revision: 2 }]);
  }, 120_000);

  test('refuses a copy that differs from the original', async () => {
    const { service } = await stoppedWith([['a', NO_STREAM, [blob('payload'), fact()]]]);
    const { logId } = await readKeyring(await logOf(service.env), [service.env.MASTER_KEY!]);

    for (const wrong of [
      [blob('payload'), fact({ other: 1 })],
      [blob('other'), fact()],
    ]) {
      const target = storesOn('production');
      const copy = await logOf({ ...service.env, ...target });
      await markCopyBegun(copy, logId);
      await copy.append('a', NO_STREAM, wrong);

      expect(await service.cli(['migrate'], target)).toMatchObject(
        refusal('differs from the original at the stream a'),
      );
      expect(await unfinishedCopyOf(copy)).toBe(logId);
    }
  });

  test('refuses a running source, a missing target, and a target that holds a log', async () => {
    const [service, occupant] = await Promise.all([ownService('embedded'), ownService('production')]);
    const { EVENTSTORE_URL, EVENTSTORE_PREFIX } = occupant.env;

    expect(await service.cli(['migrate'], storesOn('production'))).toMatchObject(refusal('Another process is using'));
    await service.stop();
    expect(await service.cli(['migrate'])).toMatchObject(refusal('EVENTSTORE_URL must name'));
    expect(await service.cli(['migrate'], { EVENTSTORE_URL, EVENTSTORE_PREFIX })).toMatchObject(
      refusal('already holds a log'),
    );
    await service.restart();
  });

  test('finds generated credentials, and keeps the old log from being served or copied again by mistake', async () => {
    const service = await ownService('embedded', { MASTER_KEY: undefined, ADMIN_TOKEN: undefined });
    const credentials = join(service.env.DATA_DIR!, 'credentials.env');
    await service.stop();
    const target = storesOn('production');

    const MASTER_KEY = randomBytes(32).toString('hex');
    expect(await service.cli(['migrate'], { ...target, MASTER_KEY })).toMatchObject(refusal(credentials));
    expect(await service.cli(['migrate'], target)).toMatchObject({
      code: 0,
      stdout: expect.stringContaining(credentials),
    });

    expect(await service.cli(['serve'])).toMatchObject(refusal('has been migrated'));
    expect(await service.cli(['migrate'], storesOn('production'))).toMatchObject(refusal('has been migrated'));
    const generated = readEnvFile(credentials);
    await service.restart({ ...generated, ...target, MONGODB_URL: undefined });
    await bearer(service.url, generated.ADMIN_TOKEN!).get('/v1/tokens').expect(200);

    await service.stop();
    for (const name of ['migrated.txt', 'views']) rmSync(join(service.env.DATA_DIR!, name), { recursive: true });
    await service.restart({ EVENTSTORE_URL: undefined });
  });
});

import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { tokenFor } from '../support/api.js';
import { startEventStore } from '../support/servers.js';
import type { Service } from '../support/service.js';
import { forThisTest, ownService } from '../support/stacks.js';
import { idsAt, ownServer, readiness, settledList, subscribe, withOwnServers } from './support.js';

interface Procedure {
  backUp(into: string): unknown;
  /** The service is stopped. */
  restore(from: string): unknown;
}

async function rehearse(service: Service, { backUp, restore }: Procedure) {
  const backup = mkdtempSync(join(tmpdir(), 'linkharbor-backup-'));
  forThisTest({ close: () => rmSync(backup, { recursive: true }) });
  const { workspace, receiver, webhook } = await subscribe(service);
  const publisher = await tokenFor(service, 'publisher');
  const publish = () => publisher.post(`${workspace.path}/events`, { event: 'page.published', data: {} });
  const revoke = () => workspace.admin.delete(`/v1/tokens/${publisher.id}`).expect(204);
  const [delivered] = await workspace.deliver();
  await service.restart({ SENDING: 'off' });
  const [kept, withdrawn] = [(await publish().expect(202)).body.id, (await publish().expect(202)).body.id];
  const erase = () => workspace.admin.delete(`${workspace.path}/events/${withdrawn}/payload`).expect(204);

  await backUp(backup);

  await readiness(service, 'ok');
  await Promise.all([erase(), revoke()]);
  await service.restart({ SENDING: 'on' });
  await workspace.deliver();
  expect(await settledList(service, workspace, webhook)).toHaveLength(4);
  await service.stop();

  await restore(backup);

  receiver.requests.length = 0;
  await service.restart({ SENDING: 'off' });
  expect(service.output).toContain('they are ahead of the log');
  // The revoked token is back, and so is the erased payload.
  await publisher.get(`${workspace.path}/events/${withdrawn}`).expect(200);
  await Promise.all([erase(), revoke()]);
  await service.stop();
  expect(receiver.requests).toEqual([]);

  await service.restart({ SENDING: 'on' });
  const list = await settledList(service, workspace, webhook);
  expect(list).toMatchObject([
    { event_id: withdrawn, error: { code: 'payload_erased' } },
    { event_id: kept, status: 'succeeded' },
    delivered,
  ]);
  expect(idsAt(receiver)).toEqual([list[1].id]);
  await publish().expect(401);
}

test('a backup of the running embedded log is restored, put right without sending, and served', async () => {
  const service = await ownService('embedded');
  const log = join(service.env.DATA_DIR!, 'log.sqlite');

  await rehearse(service, {
    backUp(into) {
      const db = new Database(log, { readonly: true });
      db.prepare('VACUUM INTO ?').run(join(into, 'log.sqlite'));
      db.close();
    },
    restore(from) {
      for (const suffix of ['-wal', '-shm']) rmSync(log + suffix, { force: true });
      cpSync(join(from, 'log.sqlite'), log);
    },
  });
}, 120_000);

withOwnServers('a backup of EventStoreDB', () => {
  test('is restored, put right without sending, and served', async () => {
    const server = ownServer(await startEventStore());
    const data = join(server.directory, 'data');
    const whileStopped = async (work: () => void) => {
      await server.kill('SIGTERM');
      work();
      await server.restart();
    };

    await rehearse(await ownService('production', { EVENTSTORE_URL: server.url }), {
      backUp: (into) => whileStopped(() => cpSync(data, into, { recursive: true })),
      restore: (from) =>
        whileStopped(() => {
          rmSync(data, { recursive: true });
          cpSync(from, data, { recursive: true });
        }),
    });
  }, 120_000);
});

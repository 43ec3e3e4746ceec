import { once } from 'node:events';
import { createServer } from 'node:http2';
import { EventStoreLog } from '../../src/stores/eventstore/eventstore-log.js';
import { listenOnLoopback } from '../support/loopback.js';

test('the connection to EventStoreDB opens with a window that a busy feed fits through', async () => {
  const server = createServer();
  const listening = await listenOnLoopback(server);
  const settings = new Promise((resolve) =>
    server.on('session', (session) => resolve(once(session, 'remoteSettings'))),
  );
  const log = new EventStoreLog(`esdb://127.0.0.1:${listening.port}?tls=false`, { prefix: 'test' });
  const asking = log.head().catch(() => undefined);

  expect(await settings).toMatchObject([{ initialWindowSize: 4 * 1024 * 1024 }]);
  await log.close();
  await Promise.all([asking, listening.close()]);
});

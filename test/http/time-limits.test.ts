import { createServer } from 'node:net';
import { openWorkspace } from '../support/api.js';
import { listenOnLoopback } from '../support/loopback.js';
import type { Handler } from '../support/receiver.js';
import type { Service } from '../support/service.js';
import { forThisTest, onEachStack, ownReceiver, ownService } from '../support/stacks.js';
import { holding, outcomes, publishMany, results, scene } from './support/scenes.js';

/** Begins a response, and then sends one byte at a time for as long as the connection lasts. */
const dripping =
  (start: string, everyMs: number): Handler =>
  (_request, { socket }) => {
    socket!.write(start);
    const drip = setInterval(() => socket!.write('x'), everyMs);
    socket!.on('close', () => clearInterval(drip));
  };

/** One event for servers that are slow in every way, which are all called side by side. */
async function slowServers(service: Service, { connectMs, responseMs }: { connectMs: number; responseMs: number }) {
  const silent = forThisTest(await listenOnLoopback(createServer((socket) => socket.resume())));
  const urlOf = async (handler: Handler) => (await ownReceiver({ handler })).url;
  const ok = 'HTTP/1.1 200 OK\r\n';
  const servers: [url: string, result: string, limitMs: number][] = [
    [`https://127.0.0.1:${silent.port}`, 'tls_timeout', connectMs],
    [await urlOf(holding()), 'response_timeout', responseMs],
    [await urlOf(dripping(`${ok}x-slow: `, responseMs / 10)), 'response_timeout', responseMs],
    [await urlOf(dripping(`${ok}content-length: 1000\r\n\r\n`, responseMs / 10)), 'succeeded', responseMs],
    [await urlOf((_request, response) => response.flushHeaders()), 'succeeded', responseMs],
  ];
  const workspace = await openWorkspace(service);
  for (const [url] of servers) await workspace.addWebhook(url);

  const deliveries = await workspace.deliver();

  expect(results(deliveries)).toEqual(servers.map(([, result]) => result));
  deliveries.forEach(({ status, http_status, duration_ms }, place) => {
    const limitMs = servers[place][2];
    expect(http_status).toBe(status === 'failed' ? null : 200);
    if (status === 'failed') expect(duration_ms).toBeGreaterThan(limitMs - 50);
    // Timers are late on a busy machine.
    expect(duration_ms).toBeLessThan(limitMs + 2000);
  });
}

/** A backlog for a server that hangs, of which `turns` get a request before the time is up. */
async function noTurn(service: Service, { events, turns, turnMs }: { events: number; turns: number; turnMs: number }) {
  const hanging = holding();
  const { workspace, receiver, retry } = await scene(service, hanging);
  const started = performance.now();
  const eventIds = await publishMany(workspace, events);

  const [last] = await workspace.finished(eventIds.at(-1)!, 60_000);
  expect(performance.now() - started).toBeGreaterThan(turnMs);
  expect(last).toMatchObject({ status: 'failed', http_status: null, error: { code: 'no_turn' } });

  // Those that had started are still within their own time.
  hanging.release();
  const all = results(await outcomes(workspace, eventIds));
  expect(all.filter((result) => result === 'no_turn')).toHaveLength(events - turns);
  expect(all).toContain('succeeded');
  expect(receiver.requests).toHaveLength(turns);
  expect((await retry(last).expect(200)).body).toMatchObject({ status: 'succeeded', attempt: 2 });
}

test('by default a server has 5 s to connect and 10 s to respond, and a webhook 25 s to get its turn', async () => {
  const service = await ownService('embedded');
  await Promise.all([
    slowServers(service, { connectMs: 5000, responseMs: 10_000 }),
    // 32 requests start after 0, 10 and 20 seconds.
    noTurn(service, { events: 100, turns: 96, turnMs: 25_000 }),
  ]);
}, 120_000);

onEachStack('time limits', (stack) => {
  test('slow servers get a result within the limits, and those without a turn fail and can be redelivered', async () => {
    const limits = { CONNECT_TIMEOUT_MS: '2000', RESPONSE_TIMEOUT_MS: '5000', TURN_TIMEOUT_MS: '1000' };
    const service = await ownService(stack, { ...limits, WEBHOOK_CONCURRENCY: '2' });
    await Promise.all([
      slowServers(service, { connectMs: 2000, responseMs: 5000 }),
      noTurn(service, { events: 5, turns: 2, turnMs: 1000 }),
    ]);
  });

  test('waiting behind a server that answers does not count, so a burst fails nothing', async () => {
    const service = await ownService(stack, { TURN_TIMEOUT_MS: '2000', WEBHOOK_CONCURRENCY: '1' });
    const { workspace } = await scene(service, (_request, response) => setTimeout(() => response.end(), 100));
    expect(results(await outcomes(workspace, await publishMany(workspace, 30)))).toEqual(Array(30).fill('succeeded'));
  });
});

import { createServer } from 'node:net';
import { Readable, pipeline } from 'node:stream';
import { issueCertificate } from '../../src/local/certificates.js';
import { intermediate, selfSigned } from '../outbound/odd-certificates.js';
import { openWorkspace } from '../support/api.js';
import { listenOnLoopback } from '../support/loopback.js';
import { answer, authority, type Handler } from '../support/receiver.js';
import { onEachStack, ownReceiver, sharedService } from '../support/stacks.js';
import { until } from '../support/until.js';
import { deliveryIdOf, results, scene } from './support/scenes.js';

const names = ['127.0.0.1'];

function* megabytes(count: number) {
  for (let sent = 0; sent < count; sent++) yield Buffer.alloc(2 ** 20, 'x');
}

onEachStack("a server's response", (stack) => {
  const service = sharedService(stack);
  afterEach(() => expect(service().output).not.toContain('"level":"error"'));

  async function deliverTo(url: string) {
    const workspace = await openWorkspace(service());
    await workspace.addWebhook(url);
    return (await workspace.deliver())[0];
  }

  test('any 2xx status counts as success, whatever the body', async () => {
    const { workspace, receiver } = await scene(service());
    for (const status of [200, 201, 204, 299]) {
      receiver.respond(answer(status, '', { 'content-type': 'application/json' }));
      expect(await workspace.deliver()).toMatchObject([{ status: 'succeeded', http_status: status, error: null }]);
    }
  });

  test('redirects are not followed', async () => {
    const [{ workspace, receiver }, second] = [await scene(service()), await ownReceiver()];
    for (const status of [301, 302, 304, 307, 308]) {
      receiver.respond(answer(status, '', { location: second.url }));
      expect(await workspace.deliver()).toMatchObject([
        { status: 'failed', http_status: status, error: { code: 'redirect' } },
      ]);
    }
    expect(second.connections().accepted).toBe(0);
  });

  test.each([50, Infinity])(
    'of a 200 with %d MB the first 4 KiB are kept, and the connection is closed',
    async (size) => {
      const { workspace, receiver, detail } = await scene(service(), (_request, response) =>
        pipeline(Readable.from(megabytes(size)), response, () => undefined),
      );
      const [delivery] = await workspace.deliver();

      expect(await detail(delivery)).toMatchObject({ status: 'succeeded', response: { body: 'x'.repeat(4096) } });
      await until(() => receiver.connections().open === 0);
      expect(receiver.requests).toHaveLength(1);
    },
  );

  test.each<[string, Handler, RegExp]>([
    [
      'half a body and then a reset',
      (_request, response) => response.writeHead(200, { 'content-length': 10 }).write('half', () => response.destroy()),
      /^succeeded$/,
    ],
    ['a reset instead of a response', (_request, response) => response.destroy(), /^connection_reset$/],
    ['something that is not HTTP', (_request, response) => response.socket!.end('Warning: x\n'), /^invalid_response$/],
    ['bytes that are not text', (_request, response) => response.end(Buffer.from([0xff, 0, 0xc3])), /^succeeded$/],
    [
      'an unasked-for 100 Continue',
      (_request, response) => response.writeContinue(() => response.end()),
      /^(succeeded|unexpected_continue)$/,
    ],
  ])('%s gets one request and one result', async (_what, handler, result) => {
    const { workspace, receiver, detail } = await scene(service(), handler);
    const [delivery] = await workspace.deliver();
    expect(results((await detail(delivery)).chain)).toEqual([expect.stringMatching(result)]);
    expect(receiver.requests).toHaveLength(1);
  });

  test('a server that closes each kept-alive connection as it is reused gets 20 of 20 events, and the log says so', async () => {
    const used = new WeakSet();
    const { workspace, receiver, detail } = await scene(service(), (_request, response) => {
      if (used.has(response.socket!)) return response.destroy();
      used.add(response.socket!);
      response.end();
    });
    const deliveries = [];
    for (let n = 0; n < 20; n++) deliveries.push(...(await workspace.deliver()));

    expect(deliveries).toMatchObject(Array(20).fill({ status: 'succeeded', attempt: 1 }));
    const [first, again, ...more] = receiver.requests.filter((request) => deliveryIdOf(request) === deliveries[1].id);
    expect([again.body, more]).toEqual([first.body, []]);
    expect((await detail(deliveries[1])).times_sent).toBe(2);
  });

  test('a server that is not running is "no response", with what to check', async () => {
    const stopped = await listenOnLoopback(createServer());
    await stopped.close();
    expect(await deliverTo(`https://127.0.0.1:${stopped.port}`)).toMatchObject({
      http_status: null,
      error: { code: 'connection_refused', message: expect.stringContaining('port') },
    });
  });

  test.each<[string, string, () => Promise<object>]>([
    [
      'tls_expired',
      'Renew',
      async () => issueCertificate(await authority(), { names, notAfter: new Date(Date.now() - 60_000) }),
    ],
    [
      'tls_wrong_name',
      'another name',
      async () => issueCertificate(await authority(), { names: ['other.example.com'] }),
    ],
    ['tls_self_signed', 'self-signed', selfSigned],
    ['tls_incomplete_chain', 'intermediate', async () => issueCertificate(await intermediate(), { names })],
  ])('a bad certificate is not delivered to: %s', async (code, advice, certificate) => {
    const receiver = await ownReceiver({ tls: await certificate() });
    expect((await deliverTo(receiver.url)).error).toEqual({ code, message: expect.stringContaining(advice) });
    expect(receiver.requests).toEqual([]);
  });
});

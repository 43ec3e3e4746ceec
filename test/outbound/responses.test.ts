import type { Writable } from 'node:stream';
import { answer } from '../support/receiver.js';
import { rawReceiver, receiver, sender, until } from './rig.js';

const OK = 'HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\nok';
const HALF = 'HTTP/1.1 200 OK\r\ncontent-length: 1000\r\n\r\nhalf';

/** Writes these bytes one by one, and then dots for ever. */
function drip(socket: Writable, text: string) {
  let at = 0;
  const timer = setInterval(() => socket.write(text[at++] ?? '.'), 20);
  socket.on('close', () => clearInterval(timer));
}

describe('a request', () => {
  test('arrives as given, with its length in bytes', async () => {
    const { post } = await sender();
    const { url, port, requests } = await receiver();
    const body = Buffer.from('{"a":"é日本🙂\u2028"}');
    await post(`${url}/hook?a=1#b`, { headers: ['X-One', '1'], body });
    const headers = { host: `127.0.0.1:${port}`, connection: 'keep-alive', 'x-one': '1', 'content-length': '23' };
    expect(requests).toEqual([{ path: '/hook?a=1', headers, body }]);
  });

  test('of 512 KiB arrives whole', async () => {
    const { post } = await sender();
    const { url, requests } = await receiver();
    const body = Buffer.alloc(512 * 1024, 'payload');
    for (let i = 0; i < 2; i++) expect(await post(url, { body })).toMatchObject({ response: { status: 200 } });
    expect(requests.map((request) => request.body.equals(body))).toEqual([true, true]);
  });

  test.each([[['x', 'a\r\nb: c']], [['a b', 'c']], [['content-length', '1']], [['expect', '100-continue']]])(
    'with the header %j is not sent',
    async (headers) => {
      const { post } = await sender();
      const { url, requests } = await receiver();
      expect(await post(url, { headers })).toMatchObject({ failure: 'invalid_request' });
      expect(requests).toEqual([]);
    },
  );

  test('to a closed port is refused', async () => {
    const { post } = await sender();
    const { url, close } = await receiver();
    await close();
    expect(await post(url)).toMatchObject({ failure: 'connection_refused', resent: false });
  });
});

describe('a response', () => {
  test.each([200, 201, 204, 299, 304, 404, 503, 999])('with status %i and no body is reported', async (status) => {
    const { post } = await sender();
    const { url } = await receiver({ handler: answer(status, '', { 'content-type': 'application/json' }) });
    expect(await post(url)).toMatchObject({ resent: false, response: { status, body: Buffer.alloc(0) } });
  });

  test.each([301, 302, 307, 308])('that redirects with %i is not followed', async (status) => {
    const { post } = await sender();
    const second = await receiver();
    const { url } = await receiver({ handler: answer(status, '', { location: second.url }) });
    expect(await post(url)).toMatchObject({ response: { status } });
    expect(second.connections().accepted).toBe(0);
  });

  test('keeps its headers in order, up to 8 KiB', async () => {
    const { post } = await sender();
    const head = [
      'X.Y: é',
      '__proto__: a',
      'Empty:',
      `Big: ${'b'.repeat(30_000)}`,
      'A: 1',
      'A: 2',
      'Content-Length: 0',
    ];
    const { url } = await rawReceiver((socket) => socket.write(`HTTP/1.1 200 OK\r\n${head.join('\r\n')}\r\n\r\n`));
    const kept = ['x.y', 'é', '__proto__', 'a', 'empty', '', 'a', '1', 'a', '2', 'content-length', '0'];
    expect((await post(url)).response?.headers).toEqual(kept);
  });

  test.each([
    ['50 MB', 'content-length: 50000000\r\n'],
    ['no end', ''],
  ])('with a body of %s is cut at 4 KiB, and its connection closed', async (_size, length) => {
    const { post } = await sender();
    let written = 0;
    const { url, connections } = await rawReceiver((socket) => {
      const chunk = Buffer.alloc(3000, 'x');
      const pump = () => socket.write(chunk, (error) => error ?? ((written += chunk.length), setImmediate(pump)));
      socket.write(`HTTP/1.1 200 OK\r\n${length}\r\n`, pump);
    });
    expect(await post(url)).toMatchObject({ response: { status: 200, body: Buffer.alloc(4096, 'x') } });
    await until(() => connections().open === 0);
    expect(connections().accepted).toBe(1);
    expect(written).toBeLessThan(20_000_000);
  });

  test.each<[string, (socket: Writable) => unknown]>([
    ['half a body and then a close', (socket) => socket.end(HALF)],
    ['half a body and then a reset', (socket) => socket.write(HALF, () => (socket as any)._parent.resetAndDestroy())],
    [
      'a broken chunk',
      (socket) => socket.write('HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n1\r\na\r\nzz\r\n'),
    ],
    ['HTTP/1.0', (socket) => socket.end('HTTP/1.0 200 OK\r\n\r\nok')],
    ['early hints first', (socket) => socket.write(`HTTP/1.1 103 Early Hints\r\nlink: </a>\r\n\r\n${OK}`)],
    ['bytes after its end', (socket) => socket.write(`${OK}HTTP/1.1 500 Stray\r\ncontent-length: 0\r\n\r\n`)],
  ])('of 200 with %s is a success, and so is the next', async (_what, reply) => {
    const { post } = await sender();
    const { url } = await rawReceiver(reply);
    for (let i = 0; i < 2; i++) expect(await post(url)).toMatchObject({ resent: false, response: { status: 200 } });
  });

  test.each([
    ['connection_reset', ''],
    ['connection_reset', 'HTTP/1.1 200 OK\r\nhalf'],
    ['invalid_response', 'Warning: undefined variable\n'],
    ['invalid_response', 'HTTP/1.1 200 OK\r\ncontent-length: 1\r\ncontent-length: 2\r\n\r\n'],
    ['unexpected_continue', `HTTP/1.1 100 Continue\r\n\r\n${OK}`],
    ['unexpected_continue', 'HTTP/1.1 101 Switching Protocols\r\nconnection: upgrade\r\nupgrade: x\r\n\r\n'],
    ['headers_too_large', `HTTP/1.1 200 OK\r\nbig: ${'b'.repeat(70_000)}\r\n\r\n`],
  ])('fails as %s, with one request (%#)', async (failure, reply) => {
    const { post } = await sender();
    const { url, connections } = await rawReceiver((socket) => socket.end(reply));
    expect(await post(url)).toMatchObject({ failure, resent: false });
    expect(connections().accepted).toBe(1);
  });

  test('that stalls ends with the time limit, and is a success if its status and headers came', async () => {
    const { post } = await sender({ responseTimeoutMs: 3000 });
    const servers = await Promise.all([
      rawReceiver(() => undefined),
      rawReceiver((socket) => drip(socket, 'HTTP/1.1 200 OK\r\nslow: ')),
      rawReceiver((socket) => socket.write(HALF)),
      rawReceiver((socket) => socket.write(HALF, () => drip(socket, ''))),
    ]);
    expect(await Promise.all(servers.map(({ url }) => post(url)))).toMatchObject([
      { failure: 'response_timeout' },
      { failure: 'response_timeout' },
      { response: { status: 200, body: Buffer.from('half') } },
      { response: { status: 200 } },
    ]);
    await until(() => servers.every(({ connections }) => connections().open === 0));
  });
});

describe('a connection', () => {
  test('serves one request after another', async () => {
    const { post } = await sender();
    const { url, connections } = await receiver();
    for (let i = 0; i < 20; i++) await post(`${url}/${i}`);
    expect(connections().accepted).toBe(1);
  });

  test('that the server closes as it is reused loses nothing: 20 events, 20 successes', async () => {
    const { post } = await sender();
    const { url } = await rawReceiver((socket, nth) => (nth === 1 ? socket.write(OK) : socket.destroy()));
    const exchanges = await Promise.all([post(`${url}/a`), post(`${url}/b`), post(`${url}/c`)]);
    while (exchanges.length < 20) exchanges.push(await post(url));
    expect(exchanges.map(({ response }) => response?.status)).toEqual(Array(20).fill(200));
    expect(exchanges.filter(({ resent }) => resent)).toHaveLength(17);
  });

  test('that the server closes right after each response loses nothing', async () => {
    const { post } = await sender();
    const { url } = await rawReceiver((socket) => socket.end(OK));
    for (let i = 0; i < 20; i++) expect(await post(url)).toMatchObject({ response: { status: 200 } });
  });

  test.each([
    ['before any byte earns one more try', '', 3],
    ['after one byte earns none', 'H', 2],
  ])('that is reused and closes %s', async (_when, reply, total) => {
    const { post } = await sender();
    let requests = 0;
    const { url } = await rawReceiver((socket) => (++requests === 1 ? socket.write(OK) : socket.end(reply)));
    await post(url);
    expect(await post(url)).toMatchObject({ failure: 'connection_reset', resent: total === 3 });
    expect(requests).toBe(total);
  });

  test('is opened for each request at once, however many share an origin', async () => {
    const { post } = await sender();
    const held: { end(): unknown }[] = [];
    const { url, waitFor } = await receiver({ handler: (_request, response) => held.push(response) });
    const sending = Array.from({ length: 100 }, (_, i) => post(`${url}/${i}`));
    await waitFor(100);
    for (const response of held) response.end();
    expect((await Promise.all(sending)).map(({ response }) => response?.status)).toEqual(Array(100).fill(200));
  });

  test('is closed once it has been idle, though the server would keep it', async () => {
    const { post } = await sender();
    const { url, connections } = await rawReceiver((socket) => socket.write(OK));
    await post(url);
    expect(connections().open).toBe(1);
    await until(() => connections().open === 0);
  });

  test('finishes its request at shutdown, and is then closed', async () => {
    const { post, outbound } = await sender();
    let reply = () => {};
    const { url, waitFor, connections } = await receiver({ handler: (_, response) => (reply = () => response.end()) });
    const sending = post(url);
    await waitFor(1);
    const closing = outbound.close();
    reply();
    await closing;
    expect(await sending).toMatchObject({ response: { status: 200 } });
    await until(() => connections().open === 0);
  });
});

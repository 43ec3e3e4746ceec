import { createServer as createHttpServer } from 'node:http';
import { createServer } from 'node:net';
import { createSecureContext, type TLSSocket } from 'node:tls';
import { createAuthority, issueCertificate, type Certificate } from '../../src/local/certificates.js';
import { listenOnLoopback } from '../support/loopback.js';
import { authority, type Handler } from '../support/receiver.js';
import { intermediate, selfSigned } from './odd-certificates.js';
import { receiver, sender, until, untilTestEnds } from './rig.js';

const names = ['127.0.0.1'];
const DAY_MS = 86_400_000;

async function withChain(issuer: Certificate) {
  const { cert, key } = await issueCertificate(issuer, { names });
  return { cert: cert + issuer.cert, key };
}

describe('TLS', () => {
  test.each<[string, () => Promise<object>]>([
    [
      'tls_expired',
      async () => issueCertificate(await authority(), { names, notAfter: new Date(Date.now() - DAY_MS) }),
    ],
    ['tls_not_yet_valid', async () => withChain(await intermediate({ notBefore: new Date(Date.now() + DAY_MS) }))],
    ['tls_wrong_name', async () => issueCertificate(await authority(), { names: ['other.example.com'] })],
    ['tls_self_signed', selfSigned],
    ['tls_incomplete_chain', async () => issueCertificate(await intermediate(), { names })],
    ['tls_untrusted', async () => withChain(await createAuthority())],
    ['tls_client_certificate', async () => ({ requestCert: true })],
    ['tls_handshake_failed', async () => ({ minVersion: 'TLSv1', maxVersion: 'TLSv1.1' })],
  ])('fails as %s each time, and nothing is delivered', async (failure, options) => {
    const { post } = await sender();
    const { url, requests } = await receiver({ tls: await options() });
    for (let i = 0; i < 2; i++) expect(await post(url)).toMatchObject({ failure });
    expect(requests).toEqual([]);
  });

  test('accepts a full chain', async () => {
    const { post } = await sender();
    const { url } = await receiver({ tls: await withChain(await intermediate()) });
    expect(await post(url)).toMatchObject({ response: { status: 200 } });
  });

  test.each([
    ['speaks plain http', () => createHttpServer()],
    ['hangs up', () => createServer((socket) => socket.destroy())],
  ])('fails when the port %s', async (_what, server) => {
    const { post } = await sender();
    const { port } = await untilTestEnds(listenOnLoopback(server()));
    const { failure } = await post(`https://127.0.0.1:${port}`);
    expect(failure).toBe('tls_handshake_failed');
  });

  test('gives up on a handshake that never ends when the time for connecting is over', async () => {
    const { post } = await sender({ connectTimeoutMs: 1500, responseTimeoutMs: 600_000 });
    const { port, connections } = await untilTestEnds(listenOnLoopback(createServer((socket) => socket.resume())));
    expect(await post(`https://127.0.0.1:${port}`)).toMatchObject({ failure: 'tls_timeout' });
    await until(() => connections().open === 0);
  });

  test('names the host without its final dot, and resumes a session for that host only', async () => {
    const { dns, post } = await sender();
    const seen: unknown[] = [];
    const handler: Handler = (_request, response) => {
      const socket = response.socket as TLSSocket;
      seen.push(socket.isSessionReused() ? 'resumed' : socket.servername);
      response.writeHead(200, { connection: 'close' }).end();
    };
    const { port } = await receiver({ names: ['a.example.com'], handler });
    dns.set('a.example.com', names);
    dns.set('b.example.com', names);
    for (let i = 0; i < 3; i++) await post(`https://a.example.com.:${port}`);
    expect(seen).toEqual(['a.example.com', 'resumed', 'resumed']);
    expect(await post(`https://b.example.com:${port}`)).toMatchObject({ failure: 'tls_wrong_name' });
  });
});

describe('a local authority that is only for some hosts', () => {
  test.each([
    [['127.0.0.1'], '127.0.0.1', undefined],
    [['127.0.0.1'], 'a.example.com', 'tls_untrusted'],
    [['a.example.com'], 'a.example.com', undefined],
    [['a.example.com'], 'b.example.com', 'tls_untrusted'],
    [['a.example.com'], '127.0.0.1', 'tls_untrusted'],
    [[...Array.from({ length: 20 }, (_, i) => `n${i}.example.com`), '::1'], 'n19.example.com', undefined],
  ])('for %j, vouching for %s, fails as %s', async (onlyFor, host, failure) => {
    const limited = await createAuthority({ onlyFor });
    const { dns, post } = await sender({}, { secureContext: createSecureContext({ ca: limited.cert }) });
    dns.set(host, names);
    const { url } = await receiver({ names: [host], tls: await issueCertificate(limited, { names: [host] }) });
    expect((await post(url)).failure).toBe(failure);
  });
});

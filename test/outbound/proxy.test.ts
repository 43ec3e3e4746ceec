import { execFile } from 'node:child_process';
import { createServer } from 'node:net';
import { promisify } from 'node:util';
import { listenOnLoopback } from '../support/loopback.js';
import { startProxy } from '../support/proxy.js';
import { authority } from '../support/receiver.js';
import { selfSigned } from './odd-certificates.js';
import { receiver, sender, until, untilTestEnds } from './rig.js';

const NAME = 'hooks.example.com';
const proxy = (options?: Parameters<typeof startProxy>[0]) => untilTestEnds(startProxy(options));

describe('an outbound proxy', () => {
  test.each([false, true])('(https: %s) is asked for the checked address, with its credentials', async (secure) => {
    const { url, tunnels } = await proxy({ secure, credentials: 'egress:p@ss' });
    const { dns, post } = await sender({ proxyUrl: url.replace('//', '//egress:p%40ss@') });
    const target = await receiver({ names: [NAME] });
    dns.set(NAME, ['127.0.0.1']);
    for (let i = 0; i < 2; i++) expect(await post(target.url)).toMatchObject({ response: { status: 200 } });
    expect(tunnels).toMatchObject([{ target: `127.0.0.1:${target.port}` }]);
    expect(target.requests[0].headers.host).toBe(`${NAME}:${target.port}`);
    expect(target.requests[0].headers).not.toHaveProperty('proxy-authorization');
  });

  test('leaves the certificate to be verified against the name', async () => {
    const { dns, post } = await sender({ proxyUrl: (await proxy()).url });
    const { port } = await receiver({ names: ['127.0.0.1'] });
    dns.set(NAME, ['127.0.0.1']);
    expect(await post(`https://${NAME}:${port}`)).toMatchObject({ failure: 'tls_wrong_name' });
  });

  test("hears neither of a target that the guard refuses nor of the operator's URL", async () => {
    const { url, connections } = await proxy();
    const { post } = await sender({ proxyUrl: url, allowedPrivateNetworks: [] });
    const target = await receiver();
    expect(await post(target.url)).toMatchObject({ failure: 'blocked_address' });
    expect(await post(target.url, { exempt: true })).toMatchObject({ response: { status: 200 } });
    expect(connections().accepted).toBe(0);
  });

  test('is blamed when it refuses or is down, and is never bypassed', async () => {
    const { url, close } = await proxy({ credentials: 'egress:secret' });
    const { post } = await sender({ proxyUrl: url });
    const target = await receiver();
    expect(await post(target.url)).toMatchObject({ failure: 'proxy_refused' });
    await close();
    expect(await post(target.url)).toMatchObject({ failure: 'proxy_unreachable' });
    expect(target.connections().accepted).toBe(0);
  });

  test('is not blamed when the target is down', async () => {
    const { post } = await sender({ proxyUrl: (await proxy()).url });
    const target = await receiver();
    await target.close();
    expect(await post(target.url)).toMatchObject({ failure: 'unreachable' });
  });

  test('that never answers has the time for connecting', async () => {
    const { port, connections } = await untilTestEnds(listenOnLoopback(createServer((socket) => socket.resume())));
    const { post } = await sender({ proxyUrl: `http://127.0.0.1:${port}`, connectTimeoutMs: 1500 });
    expect(await post((await receiver()).url)).toMatchObject({ failure: 'connect_timeout' });
    await until(() => connections().open === 0);
  });
});

test('the environment can add an authority, but neither a proxy nor a way round verification', async () => {
  const { url: proxyUrl, connections } = await proxy();
  const [trusted, untrusted] = [await receiver(), await receiver({ tls: await selfSigned() })];
  const script = `
    import { GuardedOutbound } from './src/outbound/guarded-outbound.ts';
    const outbound = new GuardedOutbound({
      allowedPrivateNetworks: ['127.0.0.1/32'], dnsServers: [], connectTimeoutMs: 20000, responseTimeoutMs: 40000,
    });
    for (const url of process.argv.slice(1)) {
      const { response, failure } = await outbound.send({ url, headers: [], body: Buffer.from('{}'), exempt: false });
      process.stdout.write((failure ?? response.status) + ' ');
    }`;
  const env = {
    ...process.env,
    NODE_EXTRA_CA_CERTS: (await authority()).file,
    NODE_TLS_REJECT_UNAUTHORIZED: '0',
    NODE_USE_ENV_PROXY: '1',
    HTTPS_PROXY: proxyUrl,
    https_proxy: proxyUrl,
    NO_PROXY: '',
    no_proxy: '',
  };
  const args = ['--import', 'tsx', '--input-type=module', '-e', script, trusted.url, untrusted.url];
  const { stdout } = await promisify(execFile)(process.execPath, args, { env });
  expect(stdout).toBe('200 tls_self_signed ');
  expect(connections().accepted).toBe(0);
});

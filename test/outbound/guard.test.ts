import { createServer } from 'node:http';
import { jest } from '@jest/globals';
import { connectDirectly, type Connector } from '../../src/outbound/connector.js';
import { listenOnLoopback } from '../support/loopback.js';
import { groundedSender, receiver, sender, systemError, until, untilTestEnds } from './rig.js';

const NAME = 'hooks.example.com';
const PUBLIC = '8.8.8.8';

afterEach(() => jest.restoreAllMocks());

describe('saving a URL', () => {
  test.each([
    ['https://my_app.example.com/h', 'my_app.example.com'],
    ['https://bücher.example.com/h', 'xn--bcher-kva.example.com'],
    ['https://example.com./h', 'example.com'],
    ['https://lan.example.com/h', 'lan.example.com'],
  ])('accepts %s when it resolves to public addresses, trimmed and otherwise as typed', async (url, name) => {
    const { dns, outbound, dialed } = await groundedSender();
    dns.set(name, [PUBLIC, '64:ff9b::808:808']);
    expect(await outbound.check(`\ufeff ${url}\r\n`)).toEqual({ url });
    expect(dialed).toEqual([]);
  });

  test('says whether a name does not exist or could not be looked up', async () => {
    const { dns, outbound } = await groundedSender();
    expect(await outbound.check(`https://${NAME}`)).toEqual({ refusal: 'url_name_not_found' });
    dns.set(NAME, 'servfail');
    expect(await outbound.check(`https://${NAME}`)).toEqual({ refusal: 'url_lookup_failed' });
  });
});

describe('the guard', () => {
  test.each(['[::ffff:127.0.0.1]', '[::127.0.0.1]', '[::]', '2130706433', '0x7f.1', '127.1.', '[64:ff9b::a00:1]'])(
    'refuses %s when saved and when sent',
    async (host) => {
      const { outbound, post, dialed } = await groundedSender();
      expect(await outbound.check(`https://${host}/h`)).toEqual({ refusal: 'url_private_address' });
      expect(await post(`https://${host}/h`)).toMatchObject({ failure: 'blocked_address' });
      expect(dialed).toEqual([]);
    },
  );

  test.each([[['10.0.0.1']], [[PUBLIC, '10.0.0.1']], [[PUBLIC, '::1']], [['64:ff9b:1::808:808']]])(
    'opens no connection to a name that was public when saved and is now %j',
    async (addresses) => {
      const { dns, outbound, post, dialed } = await groundedSender();
      const url = `https://${NAME}/h`;
      dns.set(NAME, [PUBLIC]);
      expect(await outbound.check(url)).toEqual({ url });
      dns.set(NAME, addresses);
      expect(await post(url)).toMatchObject({ failure: 'blocked_address' });
      expect(dialed).toEqual([]);
    },
  );

  test('connects to the addresses that it checked, with no second lookup', async () => {
    const { dns, post, dialed } = await groundedSender();
    dns.set(NAME, [PUBLIC, '8.8.4.4', '64:ff9b::808:808']);
    expect(await post(`https://${NAME}/h`)).toMatchObject({ failure: 'connection_refused' });
    expect(dialed).toEqual([PUBLIC, '64:ff9b::808:808', '8.8.4.4']);
    expect(dns.queries).toHaveLength(2);
  });

  test('keeps to https and the name rules inside an allowed network', async () => {
    const { dns, outbound, post, dialed } = await groundedSender({ allowedPrivateNetworks: ['10.0.0.0/8'] });
    dns.set('db.internal', ['10.0.0.1']);
    expect(await outbound.check('https://10.0.0.1:8443/')).toEqual({ url: 'https://10.0.0.1:8443/' });
    expect(await outbound.check('https://db.internal/')).toEqual({ refusal: 'url_internal_name' });
    expect(await post('https://db.internal/')).toMatchObject({ failure: 'blocked_address' });
    expect(await post('http://10.0.0.1/')).toMatchObject({ failure: 'invalid_request' });
    expect([...dialed, ...dns.queries]).toEqual([]);
  });

  test('checks again before it reuses a connection', async () => {
    const { dns, post } = await sender({ allowedPrivateNetworks: ['127.0.0.1/32'] });
    const { url, requests } = await receiver({ names: [NAME] });
    dns.set(NAME, ['127.0.0.1']);
    expect(await post(url)).toMatchObject({ response: { status: 200 } });
    dns.set(NAME, ['127.0.0.1', '127.0.0.2']);
    expect(await post(url)).toMatchObject({ failure: 'blocked_address' });
    expect(requests).toHaveLength(1);
  });

  test('follows a name to its new address, and closes the connection to the old one', async () => {
    const [before, after] = [await receiver({ names: [NAME] }), await receiver({ names: [NAME] })];
    const connector: Connector = (address, _port, signal) =>
      connectDirectly('127.0.0.1', address === PUBLIC ? before.port : after.port, signal);
    const { dns, post } = await sender({}, { connector });
    dns.set(NAME, [PUBLIC]);
    await post(`https://${NAME}`);
    dns.set(NAME, ['8.8.4.4']);
    await post(`https://${NAME}`);
    expect([before.requests.length, after.requests.length]).toEqual([1, 1]);
    await until(() => before.connections().open === 0);
  });
});

describe('a name with two addresses', () => {
  const silence: Connector = (_address, _port, signal) =>
    new Promise((_resolve, reject) => signal.addEventListener('abort', () => reject(systemError('ABORT_ERR'))));
  const noRoute: Connector = () => Promise.reject(systemError('EHOSTUNREACH'));

  test.each([
    ['has no route', noRoute],
    ['stays silent', silence],
  ])('gets its delivery when the first %s', async (_how, first) => {
    const connector: Connector = (address, ...rest) =>
      (address === '127.0.0.1' ? connectDirectly : first)(address, ...rest);
    const { dns, post } = await sender({}, { connector });
    dns.set(NAME, ['127.0.0.2', '127.0.0.1']);
    expect(await post((await receiver({ names: [NAME] })).url)).toMatchObject({ response: { status: 200 } });
  });

  test('gets its delivery when the first is slow and the second has no route', async () => {
    let triedSecond = false;
    const connector: Connector = async (address, ...rest) => {
      triedSecond = address !== '127.0.0.1';
      if (triedSecond) return noRoute(address, ...rest);
      await until(() => triedSecond);
      return connectDirectly(address, ...rest);
    };
    const { dns, post } = await sender({}, { connector });
    dns.set(NAME, ['127.0.0.1', '127.0.0.2']);
    expect(await post((await receiver({ names: [NAME] })).url)).toMatchObject({ response: { status: 200 } });
  });

  test.each([
    ['connect_timeout', silence],
    ['unreachable', noRoute],
    ['sender_error', () => Promise.reject(systemError('EMFILE'))],
  ])('fails as %s when neither connects', async (failure, connector) => {
    const resolver = { resolve: async () => [PUBLIC, '8.8.4.4'].map((address) => ({ address, ttl: 0 })) };
    const { post } = await sender({ connectTimeoutMs: 400 }, { connector, resolver });
    expect(await post(`https://${NAME}`)).toMatchObject({ failure });
  });
});

describe('a lookup', () => {
  const url = `https://${NAME}/h`;

  test('is shared by all that wait for it, and reused for its TTL but at most 5 s', async () => {
    const { dns, outbound } = await groundedSender();
    const clock = jest.spyOn(performance, 'now').mockReturnValue(1000);
    dns.set(NAME, [PUBLIC], 3600);
    await Promise.all(Array.from({ length: 50 }, () => outbound.check(url)));
    dns.set(NAME, ['10.0.0.1']);
    clock.mockReturnValue(5999);
    expect(await outbound.check(url)).toEqual({ url });
    expect(dns.queries).toHaveLength(2);
    clock.mockReturnValue(6000);
    expect(await outbound.check(url)).toEqual({ refusal: 'url_private_address' });
  });

  test('does not wait for 50 silent names', async () => {
    const { dns, post, outbound } = await sender();
    const healthy = await receiver({ names: [NAME] });
    dns.set(NAME, ['127.0.0.1']);
    let ended = 0;
    const silent = Array.from({ length: 50 }, (_, i) => `silent-${i}.example.com`);
    for (const name of silent) {
      dns.set(name, 'silent');
      void outbound.check(`https://${name}`).then(() => ended++);
    }
    expect(await post(healthy.url)).toMatchObject({ response: { status: 200 } });
    expect(await outbound.check(healthy.url)).toEqual({ url: healthy.url });
    expect(ended).toBe(0);
  });

  test('is answered for each of 1,000 names asked at once', async () => {
    const { dns, outbound } = await groundedSender();
    const urls = Array.from({ length: 1000 }, (_, i) => `https://site-${i}.example.com`);
    for (const url of urls) dns.set(new URL(url).host, [PUBLIC]);
    expect(await Promise.all(urls.map((url) => outbound.check(url)))).toEqual(urls.map((url) => ({ url })));
  });

  test('of a silent name ends with the time for connecting, when sent and when saved', async () => {
    const { dns, outbound, post } = await groundedSender({ connectTimeoutMs: 200 });
    dns.set(NAME, 'silent');
    expect(await Promise.all([post(url), outbound.check(url)])).toMatchObject([
      { failure: 'dns_timeout' },
      { refusal: 'url_lookup_failed' },
    ]);
  });

  test.each([
    ['dns_not_found', []],
    ['dns_failed', 'servfail'],
  ])('fails as %s', async (failure, records) => {
    const { dns, post } = await groundedSender();
    dns.set(NAME, records as any);
    expect(await post(url)).toMatchObject({ failure });
  });

  test('succeeds although the name server ignores AAAA queries', async () => {
    const { dns, outbound } = await groundedSender();
    dns.set(NAME, [PUBLIC], 0, { ignore: 'AAAA' });
    expect(await outbound.check(url)).toEqual({ url });
  });

  test('waits for a slow name on a name server that is usually fast', async () => {
    const { dns, outbound } = await groundedSender();
    dns.set(NAME, [PUBLIC]);
    for (let i = 0; i < 10; i++) await outbound.check(url);
    dns.set(NAME, [PUBLIC], 0, { delayMs: 4200 });
    expect(await outbound.check(url)).toEqual({ url });
  });
});

describe("the operator's own URL", () => {
  test('may be plain http on localhost, with credentials', async () => {
    const server = createServer((request, response) => response.end(request.headers.authorization));
    const { port } = await untilTestEnds(listenOnLoopback(server));
    // The hosts file may also give ::1, where this port is not ours.
    const connector: Connector = (address, ...rest) =>
      address === '127.0.0.1' ? connectDirectly(address, ...rest) : Promise.reject(systemError('ECONNREFUSED'));
    const { post, dns } = await sender({ allowedPrivateNetworks: [] }, { connector });
    const { response } = await post(`http://ops:p%40ss@localhost:${port}/alerts`, { exempt: true });
    expect(response?.body.toString()).toBe(`Basic ${btoa('ops:p@ss')}`);
    expect(dns.queries).toEqual([]);
  });

  test('opens no private network to a customer who names the same URL', async () => {
    const { post } = await sender({ allowedPrivateNetworks: [] });
    const { url, requests } = await receiver();
    expect(await post(url, { exempt: true })).toMatchObject({ response: { status: 200 } });
    expect(await post(url)).toMatchObject({ failure: 'blocked_address' });
    expect(requests).toHaveLength(1);
  });

  test('shares no connection with a customer', async () => {
    const { post } = await sender();
    const { url, connections } = await receiver();
    for (const exempt of [true, false, true, false]) await post(url, { exempt });
    expect(connections().accepted).toBe(2);
  });
});

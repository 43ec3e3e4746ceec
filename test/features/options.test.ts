import { Webhook } from 'standardwebhooks';
import { startProxy } from '../support/proxy.js';
import { forThisTest, onEachStack, ownService, sharedService } from '../support/stacks.js';
import { webhookOn } from './support.js';

const MASK = '********';

onEachStack("a webhook's options", (stack) => {
  const service = sharedService(stack, { LOG_LEVEL: 'debug', TURN_TIMEOUT_MS: '500' });

  test('Standard Webhooks headers are off by default', async () => {
    const { receiver, deliver } = await webhookOn(service());
    await deliver();
    expect(Object.keys(receiver.requests[0].headers).filter((name) => name.startsWith('webhook-'))).toEqual([]);
  });

  test('the standardwebhooks package verifies them, and their id stays the same along a chain', async () => {
    const { workspace, webhook, receiver, retry } = await webhookOn(service(), 500, { standard_webhooks: true });
    const [first] = await workspace.deliver({ name: 'é 日本' });
    await retry(first.id).expect(200);

    const library = new Webhook(Buffer.from(webhook.secret).toString('base64'));
    expect(receiver.requests).toHaveLength(2);
    for (const { body, headers } of receiver.requests) {
      expect(library.verify(body, headers as any)).toMatchObject({ data: { name: 'é 日本' } });
      expect(() => library.verify(`${body} `, headers as any)).toThrow();
      expect(headers).toMatchObject({ 'webhook-id': first.id, 'x-linkharbor-signature-version': 'v1' });
    }
  });

  test('custom headers arrive, and their values show nowhere', async () => {
    const headers = { Authorization: 'Bearer hush-hush' };
    const { workspace, user, webhook, receiver, deliver, detail } = await webhookOn(service(), 500, { headers });
    const [delivery] = await deliver();

    expect(receiver.requests[0].headers.authorization).toBe('Bearer hush-hush');
    expect(webhook.headers).toEqual({ Authorization: MASK });
    const shown = await detail(delivery.id);
    expect(shown.request.headers.authorization).toBe(MASK);
    const { text: list } = await user.get(`${workspace.path}/webhooks`).expect(200);
    expect(JSON.stringify(shown) + list + service().output).not.toContain('hush-hush');
  });

  test('the mask keeps a stored value, and null removes all custom headers', async () => {
    const { user, webhook, receiver, deliver } = await webhookOn(service(), 200, {
      headers: { 'X-A': 'a', 'X-B': 'b' },
    });
    for (const headers of [{ 'x-a': MASK, ' X-C ': ' c\n' }, null]) {
      await user.patch(webhook.path, { headers }).expect(200);
      await deliver();
    }
    const sent = receiver.requests.map(({ headers }) => [headers['x-a'], headers['x-b'], headers['x-c']].join());
    expect(sent).toEqual(['a,,c', ',,']);
  });

  test('custom headers can neither replace ours nor break the request', async () => {
    const { user, webhook } = await webhookOn(service());
    const reserved = [
      'x-linkharbor-SIGNATURE',
      'Content-Length',
      'Host',
      'Transfer-Encoding',
      'webhook-id',
      'Proxy-Authorization',
    ];
    const cases: [object, string][] = [
      ...reserved.map((name): [object, string] => [{ [name]: '1' }, 'reserved_header']),
      [{ 'X-A': 'a\r\nX-B: b' }, 'invalid_header_value'],
      [{ 'X-A': '日本' }, 'invalid_header_value'],
      [{ 'X-A': MASK }, 'invalid_header_value'],
      [{ 'X A': 'a' }, 'invalid_header_name'],
      [{ 'X-A': 'a', 'x-a': 'b' }, 'duplicate_header'],
      [Object.fromEntries(Array.from({ length: 11 }, (_, n) => [`X-${n}`, 'a'])), 'too_many_headers'],
    ];
    for (const [headers, code] of cases) {
      expect((await user.patch(webhook.path, { headers }).expect(422)).body.code).toBe(code);
    }
  });

  test('a rate limit delays deliveries, also past the time for a turn, and fails none', async () => {
    const { workspace } = await webhookOn(service(), 200, { rate_limit_per_s: 4 });
    const began = performance.now();
    const accepted = await Promise.all(Array.from({ length: 9 }, () => workspace.publish().expect(202)));
    const deliveries = await Promise.all(accepted.map(({ body }) => workspace.finished(body.id)));
    // A lower bound, which load cannot break.
    expect(performance.now() - began).toBeGreaterThan(1950);
    expect(deliveries.flat().map(({ status }) => status)).toEqual(Array(9).fill('succeeded'));
  });
});

onEachStack('OUTBOUND_PROXY', (stack) => {
  test('carries the deliveries, while the guard still judges the target', async () => {
    const proxy = forThisTest(await startProxy({ credentials: 'egress:p@ss-word' }));
    const OUTBOUND_PROXY = proxy.url.replace('//', '//egress:p%40ss-word@');
    const service = await ownService(stack, { OUTBOUND_PROXY });
    const { receiver, deliver } = await webhookOn(service);

    expect(await deliver()).toMatchObject([{ status: 'succeeded' }]);
    expect(receiver.requests[0].headers['proxy-authorization']).toBeUndefined();

    await service.restart({ ALLOWED_PRIVATE_NETWORKS: '' });
    expect(await deliver()).toMatchObject([{ error: { code: 'blocked_address' } }]);
    expect(proxy.tunnels.map(({ target }) => target)).toEqual([`127.0.0.1:${receiver.port}`]);
    expect(service.output).not.toContain('ss-word');
  });

  test('is never bypassed when it refuses or is down', async () => {
    const proxy = forThisTest(await startProxy({ credentials: 'egress:secret' }));
    const { receiver, deliver } = await webhookOn(await ownService(stack, { OUTBOUND_PROXY: proxy.url }));
    expect(await deliver()).toMatchObject([{ error: { code: 'proxy_refused' } }]);
    await proxy.close();
    expect(await deliver()).toMatchObject([{ error: { code: 'proxy_unreachable' } }]);
    expect(receiver.requests).toEqual([]);
  });
});

import { createServer } from 'node:net';
import { openWorkspace, type Workspace } from '../support/api.js';
import { listenOnLoopback } from '../support/loopback.js';
import { startProxy } from '../support/proxy.js';
import { forThisTest, onEachStack, ownReceiver, ownService, sharedService } from '../support/stacks.js';
import { problem } from './support/answers.js';
import { results, sharedDns } from './support/scenes.js';

const PUBLIC = '93.184.215.14';
const [ALLOWED, ALSO_ALLOWED, NOT_ALLOWED] = ['127.0.0.2', '127.0.0.3', '127.0.0.4'];

onEachStack('the target URL', (stack) => {
  const dns = sharedDns();

  // Saving connects nowhere. These webhooks are disabled, and their workspace never publishes.
  describe('when it is saved, under default settings', () => {
    const service = sharedService(stack, () => ({ DNS_SERVERS: dns().address, ALLOWED_PRIVATE_NETWORKS: undefined }));
    let workspace: Workspace;
    const save = (url: string) =>
      workspace.user.post(`${workspace.path}/webhooks`, { url, events: ['page.published'], status: 'disabled' });

    beforeAll(async () => {
      workspace = await openWorkspace(service(), { plan: 'enterprise' });
      const names = ['example.com', 'my_app.example.com', 'xn--bcher-kva.example.com', 'lan.example.com'];
      const internal = ['localhost', 'a.localhost', 'nas.lan', 'db.internal', 'printer.local', 'router.home.arpa'];
      for (const name of [...names, ...internal, 'intranet']) dns().set(name, [PUBLIC]);
      dns().set('private.example.com', ['10.0.0.1']);
      dns().set('both.example.com', [PUBLIC, 'fd00::1']);
      dns().set('broken.example.com', 'servfail');
    });

    test.each([
      'https://my_app.example.com/h',
      'https://bücher.example.com/h',
      'https://example.com./h',
      'https://lan.example.com/h',
      'HTTPS://Example.com:8443/h?token=a@b',
      'https://[64:ff9b::808:808]/h',
    ])('may be %s', async (url) => expect((await save(url).expect(201)).body.url).toBe(url));

    test('is trimmed', async () =>
      expect((await save(' https://example.com/h\n').expect(201)).body.url).toBe('https://example.com/h'));

    test('has up to 2048 characters', async () => {
      await save('https://example.com/'.padEnd(2048, 'a')).expect(201);
      await save('https://example.com/'.padEnd(2049, 'a')).expect(problem(422, 'url_too_long', '2048'));
    });

    test.each([
      ['http://example.com/h', 'url_not_https'],
      ['example.com/h', 'url_invalid'],
      ['https://user:password@example.com/h', 'url_has_credentials'],
      ['https://exam\tple.com/h', 'url_stray_character'],
      ['https://private.example.com/h', 'url_private_address'],
      ['https://both.example.com/h', 'url_private_address'],
      ['https://missing.example.com/h', 'url_name_not_found'],
      ['https://broken.example.com/h', 'url_lookup_failed'],
    ])('may not be %j', (url, code) => save(url).expect(problem(422, code)));

    test.each([
      'localhost.',
      'a.localhost',
      'NAS.LAN.',
      'db.internal.',
      'printer。local',
      'router.home.arpa',
      'intranet',
    ])('may not have the internal name %s, whatever it resolves to', (host) =>
      save(`https://${host}/h`).expect(problem(422, 'url_internal_name')),
    );

    test.each([
      '127.0.0.1',
      '[::ffff:127.0.0.1]',
      '[::127.0.0.1]',
      '[::]',
      '2130706433',
      '0x7f.1',
      '[64:ff9b::a00:1]',
      '[64:ff9b:1::808:808]',
    ])('may not have the address %s', (host) => save(`https://${host}/h`).expect(problem(422, 'url_private_address')));

    test('is checked on an edit too, but only if it changes', async () => {
      dns().set('gone.example.com', [PUBLIC]);
      const { id, url } = (await save('https://gone.example.com/h').expect(201)).body;
      const edit = (changes: object) => workspace.user.patch(`${workspace.path}/webhooks/${id}`, changes);
      dns().set('gone.example.com', []);

      await edit({ url: 'https://private.example.com/h' }).expect(problem(422, 'url_private_address'));
      await edit({ url, description: 'still editable' }).expect(200);
    });
  });

  describe('before every delivery', () => {
    const guarded = () => ({ DNS_SERVERS: dns().address, ALLOWED_PRIVATE_NETWORKS: `${ALLOWED}/31` });
    const service = sharedService(stack, guarded);

    async function namedWebhook(name: string, on = service()) {
      const receiver = await ownReceiver({ names: [name], at: { host: ALLOWED } });
      const offLimits = forThisTest(await listenOnLoopback(createServer(), { host: NOT_ALLOWED, port: receiver.port }));
      dns().set(name, [ALLOWED]);
      const workspace = await openWorkspace(on);
      return { workspace, receiver, offLimits, webhook: await workspace.addWebhook(receiver.url) };
    }

    test.each([
      ['only a private address', [NOT_ALLOWED]],
      ['a private address beside an allowed one', [ALLOWED, NOT_ALLOWED]],
    ])('is checked again: a name that now has %s gets no connection', async (_what, addresses) => {
      const { workspace, webhook, receiver, offLimits } = await namedWebhook('moving.example.com');
      expect(results(await workspace.deliver())).toEqual(['succeeded']);
      dns().set('moving.example.com', addresses);

      const [delivery] = await workspace.deliver();
      const retry = await workspace.user.post(`${webhook.path}/deliveries/${delivery.id}/retry`).expect(200);
      const test = await workspace.user.post(`${webhook.path}/test`).expect(200);

      expect(results([delivery, retry.body, test.body])).toEqual(Array(3).fill('blocked_address'));
      expect(receiver.requests).toHaveLength(1);
      expect(offLimits.connections().accepted).toBe(0);
    });

    test('may have two addresses, of which the first is unreachable', async () => {
      const { workspace } = await namedWebhook('two.example.com');
      dns().set('two.example.com', [ALSO_ALLOWED, ALLOWED]);
      expect(results(await workspace.deliver())).toEqual(['succeeded']);
    });

    test('keeps the name rules and https inside an allowed private network', async () => {
      const { user, path } = await openWorkspace(service());
      dns().set('nas.lan', [ALLOWED]);
      const save = (url: string) => user.post(`${path}/webhooks`, { url, events: ['page.published'] });
      await save('https://nas.lan').expect(problem(422, 'url_internal_name'));
      await save(`http://${ALLOWED}`).expect(problem(422, 'url_not_https'));
    });

    test('is guarded although HTTPS_PROXY is set', async () => {
      const proxy = forThisTest(await startProxy());
      const env = { HTTPS_PROXY: proxy.url, https_proxy: proxy.url, NODE_USE_ENV_PROXY: '1' };
      const proxied = await ownService(stack, { ...guarded(), ...env });
      const { workspace, offLimits } = await namedWebhook('proxied.example.com', proxied);

      expect(results(await workspace.deliver())).toEqual(['succeeded']);
      dns().set('proxied.example.com', [NOT_ALLOWED]);
      expect(results(await workspace.deliver())).toEqual(['blocked_address']);
      expect(proxy.tunnels.filter(({ target }) => target.endsWith(`:${offLimits.port}`))).toEqual([]);
      expect(offLimits.connections().accepted).toBe(0);
    });
  });
});

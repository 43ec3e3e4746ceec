import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { parseEnv } from 'node:util';
import { bearer, client, openWorkspace } from '../support/api.js';
import { listenOnLoopback } from '../support/loopback.js';
import { type Env, runCli } from '../support/service.js';
import { forThisTest, onEachStack, ownReceiver, ownService } from '../support/stacks.js';
import { problem, read } from './support/answers.js';

const savedOnWindows = (text: string) => `\uFEFF${text.replaceAll('\n', '\r\n')}\r\n`;

function folderWith(files: Record<string, string | Buffer>) {
  const path = mkdtempSync(join(tmpdir(), 'linkharbor-settings-'));
  forThisTest({ close: () => rmSync(path, { recursive: true, force: true }) });
  for (const [name, content] of Object.entries(files)) writeFileSync(join(path, name), content);
  return path;
}

describe('a start with bad settings', () => {
  async function complaint(env: Env, files = {}) {
    const { code, stderr } = await runCli(['serve'], { PORT: '0', ...env }, folderWith(files));
    expect([code, stderr]).toEqual([1, expect.not.stringMatching(/^\s+at /m)]);
    return stderr;
  }

  test('names each bad one at once, and never its value', async () => {
    const bad = {
      PORT: 'eighty',
      PUBLIC_URL: 'hooks.example.com',
      EVENTSTORE_URL: 'tcp://admin:hunter2@127.0.0.1',
      MONGODB_URL: 'mongo://admin:hunter2@127.0.0.1',
      MASTER_KEY: 'hunter2',
      ADMIN_TOKEN: 'hunter2',
      ALLOWED_PRIVATE_NETWORKS: '127.0.0.1/33',
      DNS_SERVERS: '127.0.0.1:99999',
      MAX_PAYLOAD_BYTES: '1 MB',
      RESPONSE_TIMEOUT_MS: '10s',
      LOG_LEVEL: 'loud',
    };
    const message = await complaint(bad);
    for (const name of Object.keys(bad)) expect(message).toMatch(new RegExp(`^${name} must`, 'm'));
    expect(message).not.toContain('hunter2');
  });

  test('asks for PUBLIC_URL off loopback, and for credentials with EventStoreDB', async () => {
    const message = await complaint({ HOST: '0.0.0.0', EVENTSTORE_URL: 'esdb://127.0.0.1:1?tls=false' });
    for (const name of ['PUBLIC_URL', 'MASTER_KEY', 'ADMIN_TOKEN']) expect(message).toContain(`${name} is required`);
  });

  test('names a port that is taken', async () => {
    const { port } = forThisTest(await listenOnLoopback(createServer()));
    expect(await complaint({ PORT: String(port) })).toMatch(/PORT.*in use/);
  });

  test.each<[string, Env, object, RegExp]>([
    ['a DATA_DIR that is a file', { DATA_DIR: 'file' }, { file: '' }, /DATA_DIR/],
    ['a missing catalog', { CATALOG_FILE: 'c.json' }, {}, /CATALOG_FILE.*c\.json/],
    ['a catalog without events', { CATALOG_FILE: 'c.json' }, { 'c.json': '{"events":[]}' }, /CATALOG_FILE.*events/s],
    ['a .env in UTF-16', {}, { '.env': Buffer.from('\uFEFFPORT=0', 'utf16le') }, /\.env.*UTF-8/],
  ])('names %s', async (_what, env, files, cause) => expect(await complaint(env, files)).toMatch(cause));
});

describe('a start on the embedded stores', () => {
  test('generates credentials for the owner alone, says where they are and keeps them', async () => {
    const service = await ownService('embedded', { MASTER_KEY: undefined, ADMIN_TOKEN: undefined });
    const file = join(service.env.DATA_DIR!, 'credentials.env');
    const saved = parseEnv(readFileSync(file, 'utf8')) as Record<string, string>;
    await service.restart();

    await bearer(service.url, saved.ADMIN_TOKEN).get('/v1/tokens').expect(200);
    expect(statSync(file).mode & 0o777).toBe(0o600);
    expect(service.output).toContain(file);
    expect(service.output).toContain(`"url":"${service.url}"`);
    for (const value of Object.values(saved)) expect(service.output).not.toContain(value);

    const second = await service.cli(['serve'], { PORT: '0' });
    expect(second).toMatchObject({ code: 1, stderr: expect.stringContaining('DATA_DIR') });
  });

  test('reads a .env saved on Windows, beneath the environment', async () => {
    const service = await ownService('embedded');
    const [key, token] = [service.env.MASTER_KEY, 't'.repeat(32)];
    const lines = [
      `MASTER_KEY=${key}`,
      '',
      '# Access',
      `ADMIN_TOKEN = "${token}" `,
      '  ',
      'PUBLIC_URL=https://hooks.example.com # ours',
      'PORT=bad',
    ];
    writeFileSync(join(dirname(service.env.DATA_DIR!), '.env'), savedOnWindows(lines.join('\n')));

    await service.restart({ MASTER_KEY: undefined, ADMIN_TOKEN: undefined });

    await bearer(service.url, token).get('/v1/tokens').expect(200);
    expect((await read(client(service.url), '/openapi.json')).servers).toEqual([{ url: 'https://hooks.example.com' }]);
  });
});

onEachStack('a catalog file', (stack) => {
  test("saved on Windows brings another product's events, plans and brand", async () => {
    const description = { en: 'An order was paid.', de: 'Eine Bestellung wurde vollständig bezahlt.' };
    const catalog = {
      brand: 'Shop',
      plans: [{ id: 'starter', name: 'Starter', webhook_limit: 1 }],
      events: [{ name: 'order.paid', group: 'Orders', description, schema: { type: 'object', required: ['total'] } }],
    };
    const folder = folderWith({ 'catalog.json': savedOnWindows(JSON.stringify(catalog, null, '\t')) });
    const service = await ownService(stack, { CATALOG_FILE: join(folder, 'catalog.json') });
    const [workspace, receiver] = [await openWorkspace(service, { plan: null }), await ownReceiver()];
    await workspace.addWebhook(receiver.url, { events: ['order.paid'] });

    await workspace.deliver({ total: 5 }, 'order.paid');

    expect(await read(workspace.user, '/v1/catalog')).toMatchObject(catalog);
    expect(receiver.requests[0].headers).toMatchObject({
      'x-shop-event': 'order.paid',
      'x-shop-signature-version': 'v1',
    });
    await workspace.publish({}, 'order.paid').expect(problem(422, 'invalid_payload', 'total'));
    await workspace.publish({}, 'page.published').expect(problem(422, 'unknown_event_type'));
    await workspace.setPlan('pro').expect(problem(422, 'unknown_plan', 'starter'));
  });
});

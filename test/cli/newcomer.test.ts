import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { client } from '../support/api.js';
import { freePort } from '../support/servers.js';
import { MAIN, runCli } from '../support/service.js';
import { forThisTest } from '../support/stacks.js';
import { until } from '../support/until.js';

function emptyFolder() {
  const path = mkdtempSync(join(tmpdir(), 'linkharbor-test-'));
  forThisTest({ close: () => rmSync(path, { recursive: true, force: true, maxRetries: 5 }) });
  return path;
}

/** A command that keeps running, as in a terminal of its own. */
function terminal(args: string[], cwd: string, env = {}) {
  const child = spawn(process.execPath, [MAIN, ...args], { cwd, env: { PATH: process.env.PATH, ...env } });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  forThisTest({ close: () => child.kill('SIGKILL') });
  return {
    type: (line: string) => child.stdin.write(`${line}\n`),
    shows: (pattern: RegExp) => until(() => pattern.exec(output)),
    interrupt: async () => (child.kill('SIGINT'), (await once(child, 'exit'))[0]),
  };
}

async function follow(link: string) {
  const { origin, hash } = new URL(link);
  const { headers } = await client(origin)
    .post('/v1/sign-in', { token: hash.replace('#token=', '') })
    .expect(200);
  return client(origin, { cookie: headers['set-cookie'][0].split(';')[0] });
}

test('demo fills all three views, prints a link and a command that work, and leaves nothing behind', async () => {
  const folder = emptyFolder();
  const demo = terminal(['demo'], folder, { TMPDIR: folder, DATA_DIR: join(folder, 'real-data') });
  const [, link, curl] = await demo.shows(/(http\S+#token=\S+)[^]*(curl .*)\n/);
  const owner = await follow(link);

  const webhooks = (await owner.get('/v1/workspaces/demo/webhooks')).body.data;
  const rows = async (kind: string, view: string) => {
    const { id } = webhooks.find(({ url }) => url.endsWith(kind));
    return (await owner.get(`/v1/workspaces/demo/webhooks/${id}/${view}`).expect(200)).body.data;
  };
  expect((await rows('healthy', 'deliveries?status=success')).length).toBeGreaterThan(5);
  expect(await rows('healthy', 'deliveries?status=failed')).toEqual([]);
  expect(await rows('flaky', 'replays')).toContainEqual(expect.objectContaining({ result: 'recovered' }));
  expect(await rows('dead', 'dead-letters')).toContainEqual(expect.objectContaining({ attempts: 3 }));

  const { stdout } = await promisify(execFile)('sh', ['-c', curl], { env: { PATH: process.env.PATH } });
  expect(JSON.parse(stdout)).toMatchObject({ deliveries: 3 });
  demo.type('');
  await follow((await demo.shows(/\/docs\n\s+(http\S+)\n/))[1]);

  expect(await demo.interrupt()).toBe(0);
  expect(readdirSync(folder)).toEqual([]);
});

test('listen, serve and sign-in lead from an empty folder to a verified delivery', async () => {
  const [folder, PORT] = [emptyFolder(), String(await freePort())];
  const listen = terminal(['listen', '--port', '0'], folder);
  const [, url, networks, ca] = await listen.shows(/(https:\S+)[^]*NETWORKS=(\S+) NODE_EXTRA_CA_CERTS=(\S+)\n/);
  const serve = terminal(['serve'], folder, { PORT, ALLOWED_PRIVATE_NETWORKS: networks, NODE_EXTRA_CA_CERTS: ca });
  const [, credentials] = await serve.shows(/credentials are in (\S+)\n[^]*sign-in acme/);
  expect(readFileSync(credentials, 'utf8')).toMatch(/MASTER_KEY=\w{64}\s+ADMIN_TOKEN=\w{64}/);
  const data = join(folder, 'data');
  const kept = [data, ...readdirSync(data, { recursive: true }).map((file) => join(data, file as string))];
  expect(kept.filter((path) => statSync(path).mode & 0o077)).toEqual([]);

  const owner = await follow((await runCli(['sign-in', 'acme', '--plan', 'Pro'], { PORT }, folder)).stdout.trim());
  const { body } = await owner.post('/v1/workspaces/acme/webhooks', { url, events: ['page.published'] }).expect(201);
  const sendTest = async () => (await owner.post(`/v1/workspaces/acme/webhooks/${body.id}/test`)).body.http_status;
  listen.type(` ${body.secret.toUpperCase()} `);
  await listen.shows(/from now on/);
  expect(await sendTest()).toBe(200);
  await listen.shows(/webhook\.test \S+: signature valid, answered 200\n\{"id"/);

  await owner.post(`/v1/workspaces/acme/webhooks/${body.id}/rotate-secret`).expect(200);
  expect(await sendTest()).toBe(401);
  await listen.shows(/signature INVALID/);

  expect(await serve.interrupt()).toBe(0);
  const refused = await runCli(['sign-in', 'acme'], { PORT }, folder);
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('Is "serve" running') });
});

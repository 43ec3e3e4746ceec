import { type ChildProcess, fork, spawn, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { on, once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { request } from 'undici';
import { authority } from '../../test/support/receiver.js';
import { freePort } from '../../test/support/servers.js';
import { until } from '../../test/support/until.js';
import { defer } from '../support/command.js';
import { skip } from '../support/report.js';
import type { System } from '../support/system.js';

const REDIS = process.env.REDIS_BIN || 'redis-server';

function endLater(child: ChildProcess): void {
  const exited = once(child, 'exit');
  defer(() => child.kill() && exited);
}

async function startPeer(name: 'baseline' | 'ceiling', env = {}): Promise<System> {
  const token = randomBytes(32).toString('hex');
  const child = fork(new URL(`${name}.ts`, import.meta.url), {
    env: {
      ...process.env,
      ...env,
      NODE_ENV: 'production',
      TOKEN: token,
      NODE_EXTRA_CA_CERTS: (await authority()).file,
    },
  }).setMaxListeners(0);
  endLater(child);
  const [port] = await once(child, 'message', { signal: AbortSignal.timeout(60_000) });
  return {
    name,
    url: `http://127.0.0.1:${port}`,
    token,
    processes: () => ({ service: child.pid! }),
    async register(workspace) {
      for (const hook of workspace.hooks) hook.secret = randomBytes(16).toString('hex');
      child.send(workspace);
      for await (const [id] of on(child, 'message', { signal: AbortSignal.timeout(60_000) })) {
        if (id === workspace.id) return;
      }
    },
    async settle() {},
  };
}

/** Like the service's log, it answers a write only once that is on disk. */
async function startRedis() {
  const [port, directory] = [await freePort(), mkdtempSync(join(tmpdir(), 'linkharbor-redis-'))];
  defer(() => rmSync(directory, { recursive: true, force: true, maxRetries: 3 }));
  const settings = { bind: '127.0.0.1', port, dir: directory, save: '', appendonly: 'yes', appendfsync: 'always' };
  const args = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]);
  const child = spawn(REDIS, args, { stdio: ['ignore', 'pipe', 'inherit'] });
  endLater(child);
  let output = '';
  child.stdout.on('data', (text) => (output += text));
  await until(() => output.includes('Ready to accept connections'));
  return { url: `redis://127.0.0.1:${port}`, pid: child.pid! };
}

export const startCeiling = () => startPeer('ceiling');

export async function startBaseline(): Promise<System | undefined> {
  if (spawnSync(REDIS, ['--version']).error) {
    return void skip('the baseline, and so every ratio. Put redis-server on PATH, or set REDIS_BIN.');
  }
  const redis = await startRedis();
  const peer = await startPeer('baseline', { REDIS_URL: redis.url });
  const headers = { authorization: `Bearer ${peer.token}` };
  return {
    ...peer,
    processes: () => ({ ...peer.processes(), Redis: redis.pid }),
    async settle() {
      await until(async () => (await (await request(`${peer.url}/unfinished`, { headers })).body.json()) === 0);
    },
  };
}

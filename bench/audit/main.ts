import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, statSync } from 'node:fs';
import { availableParallelism, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { InvalidArgumentError, program } from 'commander';
import { adminOf } from '../../test/support/api.js';
import { MAIN, Service } from '../../test/support/service.js';
import { until } from '../../test/support/until.js';
import { fill } from './fill.js';

const USAGE = new URL('usage.mjs', import.meta.url).href;

function count(text: string): number {
  if (!/^[1-9]\d{2,}$/.test(text)) throw new InvalidArgumentError('It must be a whole number, 100 or more.');
  return Number(text);
}

const options = program
  .description('Time and peak memory of "audit export" and "audit verify" on an embedded log.')
  .option('--events <count>', 'the size of the log', count, 1_000_000)
  .parse()
  .opts<{ events: number }>();

const home = mkdtempSync(join(tmpdir(), 'linkharbor-bench-'));
const file = join(home, 'export.ndjson');
const stores = { DATA_DIR: join(home, 'data'), MASTER_KEY: randomBytes(32).toString('hex') };
const megabytes = (kilobytes: number) => `${Math.round(kilobytes / 1024)} MiB`;

/** Rejects unless the command ends with 0, so a finding fails the run. */
async function measure(name: string, args: string[], env: object): Promise<void> {
  const start = performance.now();
  const { stderr } = await promisify(execFile)(process.execPath, ['--import', USAGE, MAIN, 'audit', ...args], {
    env: { ...env },
    cwd: home,
  });
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(stderr.trimEnd().split('\n').at(-1)!);
  const [wall, cpu] = [(performance.now() - start) / 1e3, (userCPUTime + systemCPUTime) / 1e6];
  const figures = `${wall.toFixed(1)} s, CPU ${cpu.toFixed(1)} s, peak ${megabytes(maxRSS)}`;
  console.log(`${name}: ${figures} (load ${loadavg()[0].toFixed(1)})`);
}

let service: Service | undefined;
try {
  console.log(`${await fill(stores, options.events)} events, ${availableParallelism()} cores, Node ${process.version}`);
  service = await Service.start(stores);
  const admin = adminOf(service);
  await until(async () => !(await admin.get('/v1/audit/events?limit=1').expect(200)).body.behind, 3_600_000);
  // A new process, so that its peak is not that of building the views.
  await service.restart();
  const auditor = { AUDIT_URL: service.url, AUDIT_TOKEN: service.adminToken };
  const { public_key } = (await admin.get('/v1/audit/public-key').expect(200)).body;

  await measure('export, by URL', ['export', '-o', file], auditor);
  await measure('verify the file, offline', ['verify', file, '--public-key', public_key], {});
  await measure('verify the log and the file, by URL', ['verify', file], auditor);
  const peak = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${service.child.pid}/status`, 'utf8'))![1];
  console.log(
    `the service meanwhile: peak ${megabytes(Number(peak))}; the file: ${megabytes(statSync(file).size / 1024)}`,
  );
  await measure('verify the log and the views', ['verify', '--views'], stores);
} finally {
  await service?.close();
  rmSync(home, { recursive: true, force: true });
}

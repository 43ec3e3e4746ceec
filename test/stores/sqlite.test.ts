import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import fc from 'fast-check';
import { LogUnavailable, NO_STREAM, START } from '../../src/log/event-log.js';
import { lockDirectory } from '../../src/stores/sqlite/lock.js';
import { SqliteLog } from '../../src/stores/sqlite/sqlite-log.js';
import { SqliteViewStore } from '../../src/stores/sqlite/sqlite-views.js';
import {
  afterTest,
  blob,
  bytesIn,
  closing,
  collect,
  eventually,
  fact,
  follower,
  range,
  temporaryDirectory,
} from './support.js';

const table = { name: 'rows', indexes: [['outcome'], ['event', 'outcome']] };
let directory: string;
let file: string;

beforeEach(() => {
  directory = temporaryDirectory();
  file = join(directory, 'log.db');
});

/** Starts a process that locks the directory and writes without end, and waits for its first acknowledgement. */
async function startWriter() {
  const script = new URL('./sqlite-writer.ts', import.meta.url).pathname;
  const child = spawn(process.execPath, ['--import', 'tsx', script, directory], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const closed = once(child, 'close');
  const kill = () => child.kill('SIGKILL') && closed;
  afterTest(kill);
  let output = '';
  child.stdout.on('data', (chunk) => (output += chunk));
  await once(child.stdout, 'data');
  return { kill, acknowledged: () => output.length };
}

describe('The embedded stores', () => {
  it('make files that only their owner can read', async () => {
    const data = join(directory, 'data');
    afterTest(lockDirectory(data));
    await closing(new SqliteLog(join(data, 'log.db'))).append('a', NO_STREAM, [fact()]);
    await closing(new SqliteViewStore(join(data, 'views'))).open('one', [table]);
    const paths = readdirSync(directory, { recursive: true }) as string[];
    expect(paths).toEqual(expect.arrayContaining(['data/log.db-wal', 'data/views/views-one.db-shm']));
    expect(paths.filter((path) => statSync(join(directory, path)).mode & 0o077)).toEqual([]);
  });

  it('refuse a file from a newer release', () => {
    new Database(file).exec('PRAGMA user_version = 2').close();
    for (const readOnly of [false, true]) expect(() => new SqliteLog(file, { readOnly })).toThrow('newer release');
  });

  it('keep a second process out of the directory until the first is killed', async () => {
    const writer = await startWriter();
    expect(() => lockDirectory(directory)).toThrow(`Another process is using the data directory ${directory}`);
    await writer.kill();
    lockDirectory(directory)();
    lockDirectory(directory)();
  });

  it('can be followed from another process, and lose nothing acknowledged to kill -9', async () => {
    const writer = await startWriter();
    const reader = follower(closing(new SqliteLog(file, { readOnly: true })), START);
    const goal = writer.acknowledged() + 50;
    await eventually(() => expect(reader.events.length).toBeGreaterThan(goal));
    await writer.kill();
    const events = await collect(closing(new SqliteLog(file)).replay(START));
    expect(events.length).toBeGreaterThanOrEqual(writer.acknowledged());
    await reader.has(events.length);
    const views = await closing(new SqliteViewStore(directory)).open('one', [table]);
    const { position } = await views.checkpoint();
    expect(position).toBeGreaterThan(0);
    expect(await views.get(table, range(position + 1).map(String))).toHaveLength(position + 1);
  });

  it('report a full disk, write nothing then, and recover', async () => {
    const log = closing(new SqliteLog(file));
    const reader = follower(log, START);
    const append = (stream: string) => log.append(stream, NO_STREAM, [blob(randomBytes(100_000)), fact()]);
    (log as any).db.pragma('max_page_count = 40');
    await append('a');
    await expect(append('b')).rejects.toThrow(LogUnavailable);
    expect(await log.read('b')).toEqual([]);
    (log as any).db.pragma('max_page_count = 1000');
    await append('c');
    await reader.has(2);
    expect(reader.events.map(({ stream }) => stream)).toEqual(['a', 'c']);
  });

  it('leave no byte of an erased blob in any file, and use its room again', async () => {
    const log = closing(new SqliteLog(file));
    const repeats = fc.sample(fc.oneof(fc.integer({ min: 1, max: 100 }), fc.integer({ min: 300, max: 900 })), {
      seed: 1,
      numRuns: 1500,
    });
    const payload = (id: number) => `<secret ${id}>`.repeat(repeats[id % 1500]);
    const write = (ids: number[]) =>
      Promise.all(ids.map((id) => log.append(`s${id}`, NO_STREAM, [blob(payload(id)), fact()])));
    const onDisk = () =>
      new Set(
        Array.from(
          bytesIn(directory)
            .toString('latin1')
            .matchAll(/<secret (\d+)>/g),
          (m) => +m[1],
        ),
      );
    const ids = range(1500);
    await write(ids);
    for (const round of range(5)) {
      await Promise.all(ids.filter((id) => id % 5 === round).map((id) => log.truncate(`s${id}`, 1)));
      expect(onDisk()).toEqual(new Set(ids.filter((id) => id % 5 > round)));
    }
    const emptied = statSync(file).size;
    await write(ids.map((id) => id + 3000));
    await log.truncate('s3000', 1);
    expect(statSync(file).size).toBeLessThan(1.25 * emptied);
    for (const id of ids.slice(1)) expect(String((await log.read(`s${id + 3000}`))[0].data)).toBe(payload(id + 3000));
  });

  it('scan views from an index, with no sorting', async () => {
    const views: any = await closing(new SqliteViewStore(directory)).open('one', [table]);
    for (const keys of [{}, { outcome: 'a' }, { event: 'a', outcome: 'a' }] as any[]) {
      for (const descending of [false, true]) {
        views.statements.clear();
        await views.scan(table, { keys, after: 'a', before: 'b', descending, limit: 1 });
        const [sql] = views.statements.keys();
        const plan = views.db.prepare(`EXPLAIN QUERY PLAN ${sql.replaceAll('?', '1')}`).all();
        const terms = [...Object.keys(keys).map((key) => `key_${key}=?`), 'id>?', 'id<?'].join(' AND ');
        expect(plan.map(({ detail }: any) => detail)).toEqual([expect.stringContaining(`(${terms})`)]);
      }
    }
  });
});

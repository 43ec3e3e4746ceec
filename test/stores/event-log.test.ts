import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { type EventLog, LogUnavailable, NO_STREAM, RevisionConflict, START } from '../../src/log/event-log.js';
import { EventStoreLog } from '../../src/stores/eventstore/eventstore-log.js';
import { SqliteLog } from '../../src/stores/sqlite/sqlite-log.js';
import { freshPrefix } from '../support/servers.js';
import { blob, closing, collect, describeIf, fact, follower, meta, range, temporaryDirectory } from './support.js';

const url = process.env.TEST_EVENTSTORE_URL;

describe('The log on SQLite', () =>
  contract(() => {
    const file = join(temporaryDirectory(), 'log.db');
    return (readOnly) => new SqliteLog(file, { readOnly });
  }));

describeIf(url)('The log on EventStoreDB', () =>
  contract(() => {
    const prefix = freshPrefix();
    return () => new EventStoreLog(url!, { prefix });
  }),
);

function contract(create: () => (readOnly?: boolean) => EventLog) {
  let open: ReturnType<typeof create>;
  let log: EventLog;
  const revisions = async (stream: string, from?: number) => (await log.read(stream, from)).map((e) => e.revision);
  const fill = (name: string, streams: number, events: number) =>
    Promise.all(
      range(streams).map((n) =>
        log.append(
          `${name}-${n}`,
          NO_STREAM,
          range(events).map(() => fact({ n })),
        ),
      ),
    );

  beforeEach(() => {
    open = create();
    log = closing(open());
  });

  it('starts empty', async () => {
    expect(await log.head()).toBe(START);
    expect(await log.read('a')).toEqual([]);
    expect(await collect(log.replay(START))).toEqual([]);
    expect(await log.readAt(START)).toBeUndefined();
    expect(await log.readAt(0)).toBeUndefined();
  });

  it('returns events and blobs as they were written, after a restart too', async () => {
    const bytes = randomBytes(512 * 1024);
    const data = JSON.parse('{"__proto__":{"a.b":[1,null]},"":"\\u0000 \\ud800 😀","$set":1e21}');
    await log.append('a', NO_STREAM, [blob(bytes), blob(''), fact(data), ...range(100).map(() => fact())]);
    await log.close();
    const [large, empty, event, ...rest] = await closing(open()).read('a');
    expect(bytes.equals(large.data as Buffer)).toBe(true);
    expect([large.type, large.meta, (empty.data as Buffer).length]).toEqual(['Payload', meta, 0]);
    expect(event).toMatchObject({ type: 'Happened', meta, stream: 'a', revision: 2 });
    expect(JSON.stringify(event.data)).toBe(JSON.stringify(data));
    expect(rest).toHaveLength(100);
  });

  it('reads from a revision on', async () => {
    await log.append('a', NO_STREAM, [fact(), fact()]);
    await log.append('a', 1, [fact(), fact()]);
    expect(await revisions('a', 1)).toEqual([1, 2, 3]);
    expect(await revisions('a', 4)).toEqual([]);
  });

  it('keeps streams with like names apart', async () => {
    const names = ['a', 'A', 'a-', 'a/b', '$a', '$$a', 'ä', 'a ', 'origin'];
    await Promise.all(names.map((name) => log.append(name, NO_STREAM, [fact({ name })])));
    for (const name of names) expect(await log.read(name)).toMatchObject([{ stream: name, data: { name } }]);
  });

  it('writes nothing at a wrong revision', async () => {
    await log.append('a', NO_STREAM, [fact(), fact()]);
    for (const wrong of [NO_STREAM, 0, 2])
      await expect(log.append('a', wrong, [fact()])).rejects.toThrow(RevisionConflict);
    await expect(log.append('b', 0, [fact()])).rejects.toThrow(RevisionConflict);
    expect(await collect(log.replay(START))).toHaveLength(2);
  });

  it('lets one of many rivals win, even when they write the same', async () => {
    for (const revision of [NO_STREAM, 0]) {
      const results = await Promise.allSettled(range(20).map(() => log.append('a', revision, [fact()])));
      expect(results.filter(({ status }) => status === 'fulfilled')).toHaveLength(1);
      expect(results.filter((result: any) => result.reason instanceof RevisionConflict)).toHaveLength(19);
    }
    expect(await revisions('a')).toEqual([0, 1]);
  });

  it('fails only the append whose data is no JSON', async () => {
    const results = await Promise.allSettled([1n, 1].map((n) => log.append(typeof n, NO_STREAM, [fact({ n })])));
    expect(results.map(({ status }) => status)).toEqual(['rejected', 'fulfilled']);
  });

  it('keeps blobs and marks out of the feed, the head and readAt', async () => {
    await log.append('a', NO_STREAM, [blob('x'), fact(), fact(), blob('y')]);
    await log.append('b', NO_STREAM, [blob('z')]);
    await log.saveMark('reader', 7);
    const [hidden, first, second] = await log.read('a');
    expect(await collect(log.replay(START))).toEqual([first, second]);
    expect(await log.head()).toBe(second.position);
    expect(await log.readAt(first.position)).toEqual(first);
    for (const position of [hidden.position, second.position + 1, second.position + 1e9]) {
      expect(await log.readAt(position)).toBeUndefined();
    }
  });

  it('replays from any position, be it between events', async () => {
    await log.append('a', NO_STREAM, [blob('x'), fact(), fact(), fact(), fact()]);
    const all = await collect(log.replay(START));
    for (const after of [0, ...all.flatMap(({ position }) => [position - 2, position - 1, position, position + 1])]) {
      expect(await collect(log.replay(after))).toEqual(all.filter(({ position }) => position > after));
    }
  });

  it('ends a replay at the head it began with', async () => {
    await fill('a', 25, 100);
    let count = 0;
    for await (const batch of log.replay(START)) {
      await log.append(`late-${count}`, NO_STREAM, [fact()]);
      count += batch.length;
    }
    expect(count).toBe(2500);
  });

  it('gives every follower each event once and in order, while appends go on', async () => {
    const early = follower(log, START);
    await fill('a', 30, 50);
    const [late, beside] = [follower(log, START), follower(closing(open(true)), START)];
    const resumed = follower(log, await log.head());
    for (const round of range(10)) await fill(`b${round}`, 20, 2);
    const all = await collect(log.replay(START));
    expect(all.every((event, index) => index === 0 || event.position > all[index - 1].position)).toBe(true);
    for (const reader of [early, late, beside]) {
      await reader.has(1900);
      expect(reader.events).toEqual(all);
    }
    await resumed.has(400);
    expect(resumed.events).toEqual(all.slice(1500));
  });

  it('lets a slow follower catch up in bounded batches, without holding up a fast one', async () => {
    let release!: () => void;
    const gate = new Promise<void>((resolve) => (release = resolve));
    const [slow, fast] = [follower(log, START, () => gate), follower(log, START)];
    await fill('first', 1, 1);
    await slow.has(1);
    for (const round of range(4)) await fill(`a${round}`, 30, 100);
    await fast.has(12_001);
    release();
    await slow.has(12_001);
    await fill('last', 1, 1);
    await Promise.all([slow.has(12_002), fast.has(12_002)]);
    expect(slow.events.map((e) => e.position)).toEqual(fast.events.map((e) => e.position));
    expect(Math.max(...slow.sizes, ...fast.sizes)).toBeLessThanOrEqual(1000);
  });

  it('ends a follower when its signal aborts, and serves the next one', async () => {
    for (const count of [1, 2]) {
      const reader = follower(log, START);
      await fill(`a${count}`, 1, 1);
      await reader.has(count);
      reader.stop();
      await reader.ended;
    }
  });

  it('truncates leading blobs only, repeatably, and keeps revisions and positions', async () => {
    await log.append('a', NO_STREAM, [blob('x'), blob('y'), fact(), blob('z')]);
    const before = await log.read('a');
    await log.truncate('a', 1);
    await log.truncate('a', 1);
    expect(await log.read('a')).toEqual(before.slice(1));
    await log.truncate('a', 9);
    await log.truncate('a', 1);
    await log.append('a', 3, [fact()]);
    expect(await revisions('a')).toEqual([2, 3, 4]);
    expect(await log.readAt(before[2].position)).toEqual(before[2]);
    await expect(log.append('a', NO_STREAM, [fact()])).rejects.toThrow(RevisionConflict);
  });

  it('truncates thousands of streams at once', async () => {
    const streams = range(2000).map(String);
    for (const start of range(10)) {
      const some = streams.slice(start * 200, (start + 1) * 200);
      await Promise.all(some.map((stream) => log.append(stream, NO_STREAM, [blob('x'), fact()])));
    }
    await Promise.all(streams.map((stream) => log.truncate(stream, 1)));
    for (const stream of ['0', '1000', '1999']) expect(await revisions(stream)).toEqual([1]);
  });

  it('leaves a stream alone that is truncated before it exists', async () => {
    await log.truncate('a', 1);
    await log.append('a', NO_STREAM, [blob('x'), fact()]);
    expect(await revisions('a')).toEqual([0, 1]);
  });

  it('takes over a truncated stream with its revisions', async () => {
    await log.appendTruncated('a', 1, [fact(), fact()]);
    await log.appendTruncated('b', 0, [blob('x'), fact()]);
    await log.append('a', 2, [fact()]);
    await log.truncate('a', 1);
    await expect(log.appendTruncated('b', 1, [fact()])).rejects.toThrow(RevisionConflict);
    expect([await revisions('a'), await revisions('b')]).toEqual([
      [1, 2, 3],
      [0, 1],
    ]);
    expect((await collect(log.replay(START))).map((e) => e.revision)).toEqual([1, 2, 1, 3]);
  });

  it('remembers the last mark of each reader', async () => {
    expect(await log.readMark('a')).toBe(START);
    await log.saveMark('a', 5);
    await log.saveMark('a', 2 ** 40);
    await log.saveMark('b', 1);
    expect(await closing(open(true)).readMark('a')).toBe(2 ** 40);
    expect(await log.head()).toBe(START);
  });

  it('is unavailable once closed', async () => {
    await log.close();
    await expect(log.append('a', NO_STREAM, [fact()])).rejects.toThrow(LogUnavailable);
    await expect(log.head()).rejects.toThrow(LogUnavailable);
  });
}

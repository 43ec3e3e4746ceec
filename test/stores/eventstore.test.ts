import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer as createHttp2Server } from 'node:http2';
import { connect, createServer, type Server as Listener } from 'node:net';
import { join } from 'node:path';
import { jest } from '@jest/globals';
import { LogUnavailable, NO_STREAM, RevisionConflict, START } from '../../src/log/event-log.js';
import { EventStoreLog } from '../../src/stores/eventstore/eventstore-log.js';
import { listenOnLoopback } from '../support/loopback.js';
import { findEventStore, freshPrefix, type Server, startEventStore } from '../support/servers.js';
import {
  afterTest,
  blob,
  bytesIn,
  closing,
  collect,
  describeIf,
  eventually,
  fact,
  follower,
  mayStart,
  range,
} from './support.js';

const open = (url: string, prefix = freshPrefix()) => closing(new EventStoreLog(url, { prefix }));

async function urlOf(listener: Listener): Promise<string> {
  const { port } = closing(await listenOnLoopback(listener));
  return `esdb://127.0.0.1:${port}?tls=false`;
}

describe('The EventStoreDB adapter', () => {
  it('asks for uncompressed replies, and for the leader', async () => {
    const listener = createHttp2Server();
    const request = once(listener, 'stream');
    open(await urlOf(listener))
      .head()
      .catch(() => undefined);
    const [stream, headers] = await request;
    stream.on('error', () => undefined);
    expect(headers).toMatchObject({ 'grpc-accept-encoding': 'identity', 'requires-leader': 'true' });
  });

  it.each([
    'http://admin:hunter2@127.0.0.1',
    'esdb://admin:hunter2@',
    'esdb://admin:hunter2@127.0.0.1:port',
    'esdb://admin:a/b?hunter2@127.0.0.1?tls=maybe',
    'esdb://admin:hunter2@127.0.0.1?tlsCAFile=missing.pem',
  ])('refuses %s without showing the password', (url) => {
    expect(() => open(url)).toThrow(/^The EventStoreDB URL(?!.*hunter2)/s);
  });

  it('keeps the password out of the warning about an unknown option', () => {
    const warn = jest.spyOn(console, 'warn').mockImplementation(() => undefined);
    afterTest(() => warn.mockRestore());
    open('esdb://admin:hunter2@127.0.0.1?colour=red');
    expect(String(warn.mock.calls)).toMatch(/^(?!.*hunter2).*colour/s);
  });

  it('refuses a prefix that could overlap another', () => {
    expect(() => open('esdb://127.0.0.1', 'a-b')).toThrow('letters, digits and underscores');
  });
});

describeIf(mayStart(findEventStore()))('The log on an EventStoreDB of its own', () => {
  let server: Server;
  beforeAll(async () => void (server = await startEventStore()), 120_000);
  afterAll(() => server.stop());

  it('sees nothing of a log whose prefix begins like its own', async () => {
    const prefix = freshPrefix();
    const [ours, theirs] = [open(server.url, prefix), open(server.url, `${prefix}_2`)];
    const reader = follower(ours, START);
    for (const round of range(3)) {
      await ours.append('a', round - 1, [fact()]);
      await Promise.all(
        range(50).map((n) =>
          theirs.append(
            `${round}-${n}`,
            NO_STREAM,
            range(100).map(() => fact()),
          ),
        ),
      );
      const { position } = (await ours.read('a'))[round];
      expect([await ours.head(), await ours.head(), await open(server.url, prefix).head()]).toEqual(
        Array(3).fill(position),
      );
    }
    await reader.has(3);
    expect(await collect(ours.replay(START))).toEqual(reader.events);
    expect(await ours.readAt(await theirs.head())).toBeUndefined();
  });

  it('writes an append once when its answer is lost', async () => {
    let lost = 0;
    let lose = false;
    const proxy = createServer((client) => {
      const upstream = connect(server.port, '127.0.0.1');
      const cut = () => [client, upstream].forEach((socket) => socket.destroy());
      for (const socket of [client, upstream]) socket.on('error', cut).on('close', cut);
      client.pipe(upstream).on('data', (chunk: Buffer) => {
        if (lose && chunk.includes('-unlucky') && lost++ === 0) cut();
        else client.write(chunk);
      });
    });
    const log = open(await urlOf(proxy));
    await log.append('first', NO_STREAM, [fact()]);
    lose = true;
    await log.append('unlucky', NO_STREAM, [blob('x'), fact()]);
    expect(lost).toBe(2);
    expect(await log.read('unlucky')).toHaveLength(2);
  });

  it('follows on through a crash amid appends, and loses none that was acknowledged', async () => {
    const log = open(server.url);
    const reader = follower(log, START);
    const acknowledged: string[] = [];
    const failures: unknown[] = [];
    let writing = true;
    afterTest(() => (writing = false));
    const writers = range(100).map(async () => {
      while (writing) {
        const stream = randomUUID();
        await log.append(stream, NO_STREAM, [blob('x'), fact()]).then(
          () => acknowledged.push(stream),
          (error) => failures.push(error) && new Promise((resolve) => setTimeout(resolve, 100)),
        );
      }
    });
    const progress = (goal = acknowledged.length + 300) =>
      eventually(() => expect(acknowledged.length).toBeGreaterThan(goal));
    await progress();
    await server.kill();
    await eventually(() => expect(failures).not.toEqual([]));
    await expect(collect(log.replay(START))).rejects.toThrow(LogUnavailable);
    await server.restart();
    await progress();
    writing = false;
    await Promise.all(writers);
    const all = await collect(log.replay(START));
    const written = new Set(all.map(({ stream }) => stream));
    expect(acknowledged.filter((stream) => !written.has(stream))).toEqual([]);
    expect(failures.filter((error) => !(error instanceof LogUnavailable))).toEqual([]);
    await reader.has(written.size);
    expect(reader.events).toEqual(all);
  });

  it('gives up on a frozen server, and resumes when it wakes', async () => {
    const log = open(server.url);
    const reader = follower(log, START);
    await log.append('a', NO_STREAM, [fact()]);
    await reader.has(1);
    await server.kill('SIGSTOP');
    afterTest(() => server.kill('SIGCONT'));
    const calls = [log.append('a', 0, [fact()]), log.read('a'), log.head(), log.readMark('a'), open(server.url).head()];
    await Promise.all(calls.map((call) => expect(call).rejects.toThrow(LogUnavailable)));
    await server.kill('SIGCONT');
    await eventually(() =>
      log.append('a', 0, [fact()]).catch((error) => expect(error).toBeInstanceOf(RevisionConflict)),
    );
    await reader.has(2);
  });

  it('loses an erased blob and old marks in a scavenge, and nothing else', async () => {
    const log = open(server.url);
    const [erased, kept, oldMark] = [randomUUID(), randomUUID(), 987654321012345];
    await log.append('a', NO_STREAM, [blob(erased), fact()]);
    await log.append('b', NO_STREAM, [blob(kept), fact()]);
    await log.saveMark('reader', oldMark);
    await log.saveMark('reader', 5);
    const before = await collect(log.replay(START));
    await log.truncate('a', 1);
    const onDisk = () =>
      [erased, kept, `:${oldMark}}`].map((text) => bytesIn(join(server.directory, 'data')).includes(text));
    expect(onDisk()).toEqual([true, true, true]);
    await fetch(`http://127.0.0.1:${server.port}/admin/scavenge`, { method: 'POST' });
    await eventually(() => expect(onDisk()).toEqual([false, true, false]));
    expect(await collect(log.replay(START))).toEqual(before);
    expect(await collect(log.replay(before[0].position - 1))).toEqual(before);
    expect(await log.readAt(before[0].position)).toEqual(before[0]);
    expect(await log.readAt(before[0].position + 1)).toBeUndefined();
    expect(await log.read('a')).toEqual([before[0]]);
    expect(await log.readMark('reader')).toBe(5);
  });
});

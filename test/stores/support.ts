import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { EventLog, Stamped, Stored } from '../../src/log/event-log.js';

export const meta = { actor: { type: 'service' }, request: null, workspace: 'wörk', at: 1, v: 1 } as const;
export const fact = (data: object = {}): Stamped => ({ type: 'Happened', data, meta });
export const blob = (bytes: string | Buffer): Stamped => ({ type: 'Payload', data: Buffer.from(bytes), meta });
export const range = (length: number) => Array.from({ length }, (_, index) => index);

export const describeIf = (condition: unknown) => (condition ? describe : describe.skip);

/** Suites that stop, freeze or secure a server need one of their own. */
export const mayStart = (program: string | undefined) => process.env.STACK !== 'embedded' && program;

const cleanups: (() => unknown)[] = [];
afterEach(async () => {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
});

export const afterTest = (cleanup: () => unknown) => void cleanups.push(cleanup);

export function closing<T extends { close(): unknown }>(resource: T): T {
  afterTest(() => resource.close());
  return resource;
}

export function temporaryDirectory(): string {
  const directory = mkdtempSync(join(tmpdir(), 'linkharbor-stores-'));
  afterTest(() => rmSync(directory, { recursive: true, force: true }));
  return directory;
}

export const bytesIn = (directory: string): Buffer =>
  Buffer.concat(
    readdirSync(directory, { withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => readFileSync(join(directory, entry.name))),
  );

/** Repeats a check until it stops throwing. */
export async function eventually<T>(check: () => T | Promise<T>): Promise<T> {
  for (const deadline = Date.now() + 40_000; ; await sleep(20)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

export async function collect(batches: AsyncIterable<Stored[]>): Promise<Stored[]> {
  const events: Stored[] = [];
  for await (const batch of batches) events.push(...batch);
  return events;
}

/** Follows the log until the test ends. `pace` is awaited after each batch. */
export function follower(log: EventLog, after: number, pace?: () => unknown) {
  const stop = new AbortController();
  const events: Stored[] = [];
  const sizes: number[] = [];
  const ended = (async () => {
    for await (const batch of log.follow(after, stop.signal)) {
      events.push(...batch);
      sizes.push(batch.length);
      await pace?.();
    }
  })();
  afterTest(() => stop.abort());
  const has = (count: number) => eventually(() => expect(events.length).toBe(count));
  return { events, sizes, ended, has, stop: () => stop.abort() };
}

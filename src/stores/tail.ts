import { pause } from '../basics/pause.js';
import { LogUnavailable, type Position, type Stored } from '../log/event-log.js';

/** The most events in one batch of the feed. */
export const BATCH_SIZE = 1000;

/** The most events kept for a slow reader. One that is further behind reads from the store. */
const CAPACITY = 8 * BATCH_SIZE;

/** Before a reader of the store tries again. */
export const RETRY_MS = 250;

interface Reader {
  position: Position;
  wake?: () => void;
}

export interface TailSource {
  replay(after: Position): AsyncIterable<Stored[]>;
  /** Called when the first reader comes. Calls `begin` and then `push` until the signal says that the last has left. */
  watch(signal: AbortSignal): void;
}

/** The newest events of a log, shared by all readers in this process, so that each event is fetched once. */
export class Tail {
  private readonly readers = new Set<Reader>();
  private readonly closing = new AbortController();
  private watching?: AbortController;
  private events: Stored[] = [];
  /** `events` holds every event after this position that has arrived. Unknown until the source begins. */
  private floor?: Position;

  constructor(private readonly source: TailSource) {}

  /** Starts afresh at the log's head. Readers fetch what lies before it from the store. */
  begin(head: Position): void {
    this.events = [];
    this.floor = head;
    this.wakeReaders();
  }

  push(events: readonly Stored[]): void {
    if (this.floor === undefined) return;
    for (const event of events) this.events.push(event);
    this.forget(this.events.length - CAPACITY);
    this.wakeReaders();
  }

  async *follow(after: Position, until: AbortSignal): AsyncGenerator<Stored[]> {
    const signal = AbortSignal.any([until, this.closing.signal]);
    const ended = () => signal.aborted;
    if (ended()) return;
    const reader: Reader = { position: after };
    const wake = () => reader.wake?.();
    signal.addEventListener('abort', wake);
    this.join(reader);
    try {
      while (!ended()) {
        if (this.floor !== undefined && reader.position < this.floor) {
          yield* this.catchUp(reader, this.floor, signal);
          continue;
        }
        const batch = this.take(reader);
        if (batch.length > 0) yield batch;
        else await new Promise<void>((resolve) => (reader.wake = resolve));
      }
    } finally {
      signal.removeEventListener('abort', wake);
      this.leave(reader);
    }
  }

  close(): void {
    this.closing.abort();
    this.watching?.abort();
  }

  private async *catchUp(reader: Reader, floor: Position, signal: AbortSignal): AsyncGenerator<Stored[]> {
    try {
      for await (const batch of this.source.replay(reader.position)) {
        if (signal.aborted) return;
        reader.position = batch.at(-1)?.position ?? reader.position;
        yield batch;
        if (reader.position >= (this.floor ?? floor)) return;
      }
      // The store has lost what the tail once saw, as after a restore. Asking again at once would spin.
      if (reader.position < floor) await pause(RETRY_MS, signal);
    } catch (error) {
      if (!(error instanceof LogUnavailable)) throw error;
      await pause(RETRY_MS, signal);
    }
  }

  private take(reader: Reader): Stored[] {
    const start = this.countUpTo(reader.position);
    const batch = this.events.slice(start, start + BATCH_SIZE);
    reader.position = batch.at(-1)?.position ?? reader.position;
    this.forget(this.countUpTo(Math.min(...Array.from(this.readers, ({ position }) => position))));
    return batch;
  }

  private countUpTo(position: Position): number {
    return this.events.findLastIndex((event) => event.position <= position) + 1;
  }

  private forget(count: number): void {
    if (count > 0) this.floor = this.events.splice(0, count).at(-1)?.position;
  }

  private wakeReaders(): void {
    for (const reader of this.readers) {
      reader.wake?.();
      reader.wake = undefined;
    }
  }

  private join(reader: Reader): void {
    this.readers.add(reader);
    if (this.readers.size > 1) return;
    this.watching = new AbortController();
    this.source.watch(this.watching.signal);
  }

  private leave(reader: Reader): void {
    this.readers.delete(reader);
    if (this.readers.size > 0) return;
    this.watching?.abort();
    this.events = [];
    this.floor = undefined;
  }
}

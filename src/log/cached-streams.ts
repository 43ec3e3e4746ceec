import { setTimeout } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { CommandRunner, type Outcome } from './command-runner.js';
import type { Decider, Decision, Snapshot } from './decider.js';
import type { EventLog, Fact, Origin } from './event-log.js';

const FRESH_MS = 100;
/** Timers may fire a little early. */
const MARGIN_MS = 5;
const MOST_STREAMS = 20_000;

interface Entry<State> {
  known?: Snapshot<State>;
  reading?: Promise<Snapshot<State>>;
  /** When the newest read began. */
  readAt: number;
}

/**
 * Streams that every request reads and few change. On a shared log a read is trusted for 100 ms and a change
 * waits as long before it answers, so whatever has been acknowledged is seen by every instance.
 * On the embedded log all changes pass through here, so the cache is always right.
 */
export class CachedStreams<State, E extends Fact> {
  private readonly entries = new LRUCache<string, Entry<State>>({ max: MOST_STREAMS });
  private readonly runner: CommandRunner<State, E>;

  constructor(
    protected readonly log: EventLog,
    decider: Decider<State, E>,
    private readonly streamOf: (id: string) => string,
  ) {
    this.runner = new CommandRunner(log, decider, {
      recall: (stream) => this.entries.get(stream)?.known,
      remember: (stream, snapshot) => learn(this.entry(stream), snapshot),
      forget: (stream) => this.entries.delete(stream),
    });
  }

  async get(id: string): Promise<State> {
    const stream = this.streamOf(id);
    const entry = this.entry(stream);
    const fresh = !this.log.shared || performance.now() - entry.readAt < FRESH_MS;
    const snapshot = (fresh && (entry.reading ?? entry.known)) || this.refresh(stream, entry);
    return (snapshot instanceof Promise ? await snapshot : snapshot).state;
  }

  async change(id: string, origin: Origin, decide: Decision<State, E>): Promise<Outcome<State, E>> {
    const outcome = await this.runner.run(this.streamOf(id), origin, decide);
    if (this.log.shared) await setTimeout(FRESH_MS + MARGIN_MS);
    return outcome;
  }

  private entry(stream: string): Entry<State> {
    let entry = this.entries.get(stream);
    if (!entry) this.entries.set(stream, (entry = { readAt: -Infinity }));
    return entry;
  }

  private refresh(stream: string, entry: Entry<State>): Promise<Snapshot<State>> {
    entry.readAt = performance.now();
    const reading = this.runner.read(stream, entry.known).then(
      (snapshot) => {
        if (entry.reading === reading) entry.reading = undefined;
        return learn(entry, snapshot);
      },
      (error: unknown) => {
        if (entry.reading === reading) Object.assign(entry, { reading: undefined, readAt: -Infinity });
        throw error;
      },
    );
    entry.reading = reading;
    return reading;
  }
}

function learn<State>(entry: Entry<State>, snapshot: Snapshot<State>): Snapshot<State> {
  if (!entry.known || snapshot.revision > entry.known.revision) entry.known = snapshot;
  return entry.known;
}

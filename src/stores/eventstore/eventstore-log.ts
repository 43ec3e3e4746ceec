import { EventLog, NO_STREAM, type Position, type Stamped, START, type Stored } from '../../log/event-log.js';
import { Tail } from '../tail.js';
import { Feed } from './feed.js';
import { Namespace, propose } from './namespace.js';
import { Server } from './server.js';
import type { Proposed } from './wire.js';

/** A connection carries about 100 calls at once. Thousands of truncations must leave room for the others. */
const TRUNCATION_QUEUES = 16;

/** The log on an EventStoreDB server or cluster, which any number of instances may share. */
export class EventStoreLog extends EventLog {
  readonly shared = true;
  private readonly server: Server;
  private readonly names: Namespace;
  private readonly feed: Feed;
  private readonly tail: Tail;
  private readonly cappedMarks = new Set<string>();
  private readonly truncations: (Promise<void> | undefined)[] = [];
  private turn = 0;

  /** With `ordered`, appends that overlap are written in the order of the calls, as long as none of them fails. */
  constructor(url: string, { prefix, ordered = false }: { prefix: string; ordered?: boolean }) {
    super();
    this.names = new Namespace(prefix);
    this.server = new Server(url, ordered);
    this.feed = new Feed(this.server, this.names);
    this.tail = new Tail({
      replay: (after) => this.feed.replay(after),
      watch: (signal) => void this.feed.watch(this.tail, signal),
    });
  }

  append(stream: string, expectedRevision: number, events: readonly Stamped[]): Promise<void> {
    return this.write(stream, expectedRevision, [], events);
  }

  /** The server numbers events itself, so notes take the revisions of the blobs that are gone. */
  appendTruncated(stream: string, firstRevision: number, events: readonly Stamped[]): Promise<void> {
    const notes = Array.from({ length: firstRevision }, () => this.names.note());
    return this.write(stream, NO_STREAM, notes, events);
  }

  async read(stream: string, fromRevision = 0): Promise<Stored[]> {
    const from = { name: this.names.stream(stream), revision: fromRevision };
    const events = await this.server.read({ stream: from, count: Number.MAX_SAFE_INTEGER });
    return events.flatMap((event) => this.names.decode(event) ?? []);
  }

  follow(after: Position, signal: AbortSignal): AsyncIterable<Stored[]> {
    return this.tail.follow(after, signal);
  }

  replay(after: Position): AsyncIterable<Stored[]> {
    return this.feed.replay(after);
  }

  head(): Promise<Position> {
    return this.feed.head();
  }

  readAt(position: Position): Promise<Stored | undefined> {
    return this.feed.readAt(position);
  }

  /** The bytes leave the disk with the server's next scavenge. */
  truncate(stream: string, beforeRevision: number): Promise<void> {
    const queue = this.turn++ % TRUNCATION_QUEUES;
    // A failure passes down its queue, so that in an outage nobody waits for the deadlines of all who came before.
    const done = (this.truncations[queue] ?? Promise.resolve()).then(() => this.removeBlobs(stream, beforeRevision));
    done.catch(() => (this.truncations[queue] = undefined));
    return (this.truncations[queue] = done);
  }

  async readMark(name: string): Promise<Position> {
    const stream = { name: this.names.bookkeeping(`mark-${name}`), end: {} };
    const [mark] = await this.server.read({ stream, backwards: true, count: 1 });
    return mark ? (JSON.parse(mark.data.toString()) as { position: Position }).position : START;
  }

  async saveMark(name: string, position: Position): Promise<void> {
    const stream = this.names.bookkeeping(`mark-${name}`);
    if (!this.cappedMarks.has(name)) await this.configure(stream, { $maxCount: 1 });
    this.cappedMarks.add(name);
    await this.server.append({ stream, any: {} }, [this.names.note({ position })]);
  }

  close(): Promise<void> {
    this.tail.close();
    this.server.close();
    return Promise.resolve();
  }

  private async write(name: string, revision: number, notes: Proposed[], events: readonly Stamped[]): Promise<void> {
    const stream = this.names.stream(name);
    const proposed = [...notes, ...events.map((event) => this.names.encode(event))];
    await this.feed.begin();
    await this.server.append(revision === NO_STREAM ? { stream, absent: {} } : { stream, revision }, proposed);
  }

  private async removeBlobs(stream: string, beforeRevision: number): Promise<void> {
    if (beforeRevision <= 0) return;
    const name = this.names.stream(stream);
    // The server would remove events of any kind, and those still to come.
    const events = await this.server.read({ stream: { name, revision: 0 }, count: beforeRevision });
    const kept = events.findIndex((event) => this.names.inFeed(event) || event.revision.toNumber() >= beforeRevision);
    const lastBlob = (kept < 0 ? events : events.slice(0, kept)).at(-1);
    if (lastBlob) await this.configure(name, { $tb: lastBlob.revision.toNumber() + 1 });
  }

  private configure(stream: { text: string }, metadata: object): Promise<void> {
    return this.server.append({ stream: { text: `$$${stream.text}` }, any: {} }, [propose('$metadata', metadata)]);
  }
}

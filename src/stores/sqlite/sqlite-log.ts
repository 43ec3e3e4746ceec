import { setImmediate as nextTurn } from 'node:timers/promises';
import {
  EventLog,
  LogUnavailable,
  NO_STREAM,
  type Position,
  RevisionConflict,
  type Stamped,
  type Stored,
} from '../../log/event-log.js';
import { pause } from '../../basics/pause.js';
import { RETRY_MS, Tail } from '../tail.js';
import { type Connection, openDatabase, settle } from './database.js';
import { encodeFacts, LOG_LAYOUT, LogTables } from './log-tables.js';
import { WalSync } from './wal-sync.js';

/** The writes that come during one sync or one turn of the event loop. They share a transaction, and so one sync. */
interface Group {
  writes: ((commit: Commit) => void)[];
  committed: Promise<void>;
}

interface Commit {
  end: Position;
  feed: Stored[];
}

const unavailable = (cause: Error) => new LogUnavailable(`The embedded log failed: ${cause.message}`, { cause });

/** The log in one file. One process writes; others may open it read-only. */
export class SqliteLog extends EventLog {
  readonly shared = false;
  private readonly db: Connection;
  private readonly tables: LogTables;
  private readonly wal: WalSync;
  private readonly tail: Tail;
  private readonly transaction: <T>(work: () => T) => T;
  private group?: Group;
  private failedWrite?: Error;
  private scrubbing?: Promise<void>;

  constructor(file: string, { readOnly = false }: { readOnly?: boolean } = {}) {
    super();
    this.db = openDatabase(file, LOG_LAYOUT, readOnly);
    this.wal = new WalSync(file, unavailable);
    this.tables = new LogTables(this.db);
    this.transaction = this.db.transaction((work: () => unknown) => work()) as typeof this.transaction;
    this.tail = new Tail({ replay: (after) => this.replay(after), watch: (signal) => void this.watch(signal) });
    if (readOnly) return;
    // Clears a page that is reused, such as the first page of blobs when their table outgrows it.
    this.db.pragma('secure_delete = FAST');
    // A crash may have come between an erasure and its scrub.
    this.scrub().catch(() => undefined);
  }

  append(stream: string, expectedRevision: number, events: readonly Stamped[]): Promise<void> {
    return this.appendAt(stream, expectedRevision, expectedRevision + 1, events);
  }

  appendTruncated(stream: string, firstRevision: number, events: readonly Stamped[]): Promise<void> {
    return this.appendAt(stream, NO_STREAM, firstRevision, events);
  }

  read(stream: string, fromRevision = 0): Promise<Stored[]> {
    // The transaction keeps the writing process from reusing a blob's slot between two statements.
    return this.run(() => this.transaction(() => this.tables.read(stream, fromRevision)));
  }

  follow(after: Position, signal: AbortSignal): AsyncIterable<Stored[]> {
    return this.tail.follow(after, signal);
  }

  async *replay(after: Position): AsyncIterable<Stored[]> {
    const head = await this.head();
    for (let position = after; position < head;) {
      const page = await this.run(() => this.tables.page(position, head));
      position = page.at(-1)?.position ?? head;
      yield page;
      await nextTurn();
    }
  }

  head(): Promise<Position> {
    return this.run(() => this.tables.head());
  }

  /** A full disk can still be read. Only a write shows that it is full, and that there is room again. */
  override async check(): Promise<void> {
    const [failure, head] = [this.failedWrite, await this.head()];
    if (!failure) return;
    this.failedWrite = undefined;
    await this.saveMark('probe', head);
    throw failure;
  }

  readAt(position: Position): Promise<Stored | undefined> {
    return this.run(() => this.tables.page(position - 1, position)[0]);
  }

  async truncate(stream: string, beforeRevision: number): Promise<void> {
    await this.write(() => this.tables.truncate(stream, beforeRevision));
    await this.scrub();
  }

  readMark(name: string): Promise<Position> {
    return this.run(() => this.tables.readMark(name));
  }

  saveMark(name: string, position: Position): Promise<void> {
    return this.write(() => this.tables.saveMark(name, position));
  }

  async close(): Promise<void> {
    this.tail.close();
    while (this.group ?? this.scrubbing) await Promise.allSettled([this.group?.committed, this.scrubbing]);
    while (this.wal.syncing) await this.wal.syncing;
    this.wal.close();
    this.db.close();
  }

  private async appendAt(stream: string, expected: number, first: number, events: readonly Stamped[]): Promise<void> {
    const facts = encodeFacts(events);
    let actual = expected;
    await this.write((commit) => {
      actual = this.tables.revision(stream);
      if (actual !== expected || events.length === 0) return;
      commit.feed.push(...this.tables.insert(stream, first, commit.end + 1, events, facts));
      commit.end += events.length;
    });
    if (actual !== expected) throw new RevisionConflict(`${stream} is at revision ${actual}, not ${expected}`);
  }

  private write(write: (commit: Commit) => void): Promise<void> {
    this.group ??= { writes: [], committed: this.turnAfterSync().then(() => this.commit()) };
    this.group.writes.push(write);
    return this.group.committed;
  }

  private async turnAfterSync(): Promise<void> {
    while (this.wal.syncing) await this.wal.syncing;
    await nextTurn();
  }

  private async commit(): Promise<void> {
    const writes = this.group?.writes ?? [];
    this.group = undefined;
    const feed: Stored[] = [];
    try {
      await this.run(() => {
        this.transaction(() => {
          const commit = { end: this.tables.end(), feed };
          for (const write of writes) write(commit);
        });
        // Even if the sync fails, the events are in the file, and readers of the feed must meet them.
        return this.wal.sync(() => feed.length > 0 && this.tail.push(feed));
      });
    } catch (error) {
      if (error instanceof LogUnavailable) this.failedWrite = error;
      throw error;
    }
  }

  /** Empties the write-ahead log, which holds earlier versions of pages. Erasures that come together share this. */
  private scrub(): Promise<void> {
    return (this.scrubbing ??= nextTurn().then(() => {
      this.scrubbing = undefined;
      return this.run(() => {
        const busy = this.db.pragma('wal_checkpoint(TRUNCATE)', { simple: true });
        if (busy) throw new LogUnavailable('Another process is reading the embedded log, so erased bytes remain in it');
      });
    }));
  }

  /** The writer feeds the tail as it commits. A reader in another process has to look. */
  private async watch(signal: AbortSignal): Promise<void> {
    const look = () => {
      this.tail.begin(this.tables.head());
      return true;
    };
    while (!signal.aborted) {
      const begun = await this.run(look).catch(() => false);
      if (begun && !this.db.readonly) return;
      await pause(RETRY_MS, signal);
    }
  }

  /** Nothing is read or written between a commit and its sync, so nobody acts on what a power cut could undo. */
  private async run<T>(work: () => T): Promise<T> {
    while (this.wal.syncing) await this.wal.syncing;
    return this.db.open ? settle(work, unavailable) : Promise.reject(new LogUnavailable('The log is closed'));
  }
}

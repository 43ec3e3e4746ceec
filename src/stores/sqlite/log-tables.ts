import { type Meta, NO_STREAM, type Position, type Stamped, START, type Stored } from '../../log/event-log.js';
import { BATCH_SIZE } from '../tail.js';
import { BLOB_SCHEMA, type BlobRef, BlobSlots } from './blob-slots.js';
import type { Connection, Layout } from './database.js';

/** One row per append. Its position and revision are those of its last event, so leading events can be cut off. */
export const LOG_LAYOUT: Layout = {
  version: 1,
  // `SqliteLog` syncs each commit itself, off the main thread, before anyone learns of it.
  synchronous: 'NORMAL',
  schema: `
    CREATE TABLE appends (
      position INTEGER PRIMARY KEY, stream TEXT NOT NULL, revision INTEGER NOT NULL, events TEXT NOT NULL
    );
    CREATE UNIQUE INDEX appends_by_stream ON appends (stream, revision);
    CREATE TABLE marks (name TEXT PRIMARY KEY, position INTEGER NOT NULL) WITHOUT ROWID;
    ${BLOB_SCHEMA}`,
};

type AppendRow = [position: Position, stream: string, revision: number, events: string];
/** `meta` is left out where it is that of the event before. */
type Entry = [type: string, data: object | BlobRef, meta?: Meta];

const isBlobRef = (data: object): data is BlobRef => Array.isArray(data);
const inFeed = (event: Stored) => !isBlobRef(event.data);

function decode([position, stream, revision, events]: AppendRow): Stored[] {
  let meta: Meta;
  return (JSON.parse(events) as Entry[]).map(([type, data, own], index, { length }) => {
    meta = own ?? meta;
    const back = length - 1 - index;
    return { type, data, meta, stream, revision: revision - back, position: position - back };
  });
}

const sameMeta = (a: Meta, b: Meta | undefined) =>
  a.at === b?.at && a.v === b.v && a.actor === b.actor && a.request === b.request && a.workspace === b.workspace;

const encode = ({ type, meta }: Stamped, data: object, previous: Stamped | undefined) =>
  JSON.stringify((sameMeta(meta, previous?.meta) ? [type, data] : [type, data, meta]) satisfies Entry);

/** Done ahead of the shared transaction, where one event that is no JSON would fail the others too. */
export const encodeFacts = (events: readonly Stamped[]): (string | undefined)[] =>
  events.map((event, index) =>
    Buffer.isBuffer(event.data) ? undefined : encode(event, event.data, events[index - 1]),
  );

/** How the log lies in SQLite. The caller owns the transactions. */
export class LogTables {
  private readonly blobs: BlobSlots;
  private readonly sql;

  constructor(db: Connection) {
    const rows = (rest: string) =>
      db.prepare<unknown[], AppendRow>(`SELECT position, stream, revision, events FROM appends ${rest}`).raw();
    this.blobs = new BlobSlots(db);
    this.sql = {
      after: rows('WHERE position > ? ORDER BY position'),
      backwards: rows('ORDER BY position DESC'),
      stream: rows('WHERE stream = ? AND revision >= ? ORDER BY revision'),
      end: db.prepare<[], Position | null>('SELECT max(position) FROM appends').pluck(),
      revision: db.prepare<[string], number | null>('SELECT max(revision) FROM appends WHERE stream = ?').pluck(),
      insert: db.prepare<AppendRow>('INSERT INTO appends VALUES (?, ?, ?, ?)'),
      rewrite: db.prepare<[string, Position]>('UPDATE appends SET events = ? WHERE position = ?'),
      mark: db.prepare<[string], Position>('SELECT position FROM marks WHERE name = ?').pluck(),
      saveMark: db.prepare<[string, Position]>('REPLACE INTO marks VALUES (?, ?)'),
    };
  }

  /** The last position taken, be it by a blob. */
  end(): Position {
    return this.sql.end.get() ?? START;
  }

  revision(stream: string): number {
    return this.sql.revision.get(stream) ?? NO_STREAM;
  }

  /** Returns what the feed yields for these events. */
  insert(
    stream: string,
    revision: number,
    position: Position,
    events: readonly Stamped[],
    facts: ReturnType<typeof encodeFacts>,
  ): Stored[] {
    const feed: Stored[] = [];
    const entries = events.map((event, index) => {
      const { type, meta, data } = event;
      if (Buffer.isBuffer(data)) return encode(event, this.blobs.write(data), events[index - 1]);
      feed.push({ type, data, meta, stream, revision: revision + index, position: position + index });
      return facts[index];
    });
    const last = events.length - 1;
    this.sql.insert.run(position + last, stream, revision + last, `[${entries.join()}]`);
    return feed;
  }

  read(stream: string, fromRevision: number): Stored[] {
    return this.sql.stream
      .all(stream, fromRevision)
      .flatMap(decode)
      .filter((event) => event.revision >= fromRevision)
      .map((event) => (isBlobRef(event.data) ? { ...event, data: this.blobs.read(event.data) } : event));
  }

  /** The next batch of the feed. */
  page(after: Position, upTo: Position): Stored[] {
    const page: Stored[] = [];
    for (const row of this.sql.after.iterate(after)) {
      for (const event of decode(row)) {
        if (event.position > upTo || page.length === BATCH_SIZE) return page;
        if (event.position > after && inFeed(event)) page.push(event);
      }
    }
    return page;
  }

  head(): Position {
    for (const row of this.sql.backwards.iterate()) {
      const last = decode(row).findLast(inFeed);
      if (last) return last.position;
    }
    return START;
  }

  truncate(stream: string, beforeRevision: number): void {
    for (const row of this.sql.stream.all(stream, 0)) {
      const events = decode(row);
      const kept = events.filter((event) => inFeed(event) || event.revision >= beforeRevision);
      const cut = events.splice(0, kept[0] ? events.indexOf(kept[0]) : events.length);
      for (const { data } of cut) this.blobs.erase(data as BlobRef);
      const entries = events.map((event, index) => encode(event, event.data, events[index - 1]));
      if (cut.length > 0) this.sql.rewrite.run(`[${entries.join()}]`, row[0]);
      if (events.length > 0) return;
    }
  }

  readMark(name: string): Position {
    return this.sql.mark.get(name) ?? START;
  }

  saveMark(name: string, position: Position): void {
    this.sql.saveMark.run(name, position);
  }
}

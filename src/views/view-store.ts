import type { Position } from '../log/event-log.js';

export interface Table<Data = unknown> {
  name: string;
  /** Each index lists some of the rows' `keys`, and is ordered by id after them. */
  indexes: readonly (readonly string[])[];
  /** Never set: it gives the table's rows their type. */
  readonly data?: Data;
}

export interface Row<Data = unknown> {
  /** ASCII. A table is ordered by id, byte by byte. */
  id: string;
  /** The position of the last event applied. */
  position: Position;
  keys: Record<string, string>;
  /** Any JSON value. It comes back unchanged. */
  data: Data;
  /** A hint for `put`, which may save it a try at inserting. The result is the same either way. */
  likelyStored?: boolean;
}

export interface Scan {
  /** A value for each key of one of the table's indexes. */
  keys?: Record<string, string>;
  /** Ids above this one. */
  after?: string;
  /** Ids below this one. */
  before?: string;
  descending?: boolean;
  limit: number;
}

export interface Checkpoint {
  position: Position;
  /** Names the event at that position, which shows whether the log still holds it. */
  event: string;
}

/** The store is down, full or too slow. */
export class ViewsUnavailable extends Error {}

/** One generation of the views. */
export interface Views {
  /** Inserts or replaces rows, each only if it is newer than the stored one. Ids are distinct. */
  put(table: Table, rows: readonly Row[]): Promise<void>;

  /** The rows that exist among these ids, in any order. */
  get<Data>(table: Table<Data>, ids: readonly string[]): Promise<Row<Data>[]>;

  /** Reads from an index: the cost depends on `limit`, never on the table's size. */
  scan<Data>(table: Table<Data>, scan: Scan): Promise<Row<Data>[]>;

  /** Starts as `{ position: START, event: '' }`. Throws `ViewsUnavailable` once the generation has been dropped. */
  checkpoint(): Promise<Checkpoint>;

  /** Moves the checkpoint if it still stands at `from`. It never outlives, in a crash, the rows put before it. */
  advance(from: Position, to: Checkpoint): Promise<boolean>;
}

/** What the pointer says about the generation in use. */
export interface Generation {
  /** Lower-case letters, digits and underscores, 60 at most. */
  name: string;
  logId: string;
  /** A migration keeps the log's id and changes its positions. */
  sharedLog: boolean;
  version: number;
}

/** Several processes may use one store at once. Every call settles within seconds, with `ViewsUnavailable` if need be. */
export abstract class ViewStore {
  abstract current(): Promise<Generation | undefined>;

  /** Moves the pointer if it still names `from`, which is undefined for no pointer yet. */
  abstract switchTo(from: string | undefined, next: Generation): Promise<boolean>;

  /** Opens a generation, and creates whatever it lacks. */
  abstract open(name: string, tables: readonly Table[]): Promise<Views>;

  abstract names(): Promise<string[]>;

  abstract drop(name: string): Promise<void>;

  abstract close(): Promise<void>;
}

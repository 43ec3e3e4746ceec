import type { Position, Stored } from '../src/log/event-log.js';
import type { Table } from '../src/views/view-store.js';

export interface ViewTable<Data = unknown> extends Table<Data> {
  /** The values that the table's indexes hold for a row. */
  keys?(data: Data): Record<string, string>;
}

interface Target {
  table: ViewTable;
  id: string;
  position: Position;
}

export type Amend = Target & { amend: (data: unknown, upTo: Position) => unknown };

/** Replaces a row, or amends what it holds so far. Either takes effect only on a row that is older than `position`. */
export type Change = Amend | (Target & { data: unknown; amend?: undefined; replaces: boolean });

/** Sees a batch's events in order, and must pass over the types that it does not know. */
export interface Fold {
  see(event: Stored): void;
  end?(): void;
}

/** From events to row changes, with no other input and no other effect. */
export interface Projection {
  tables: readonly ViewTable[];
  begin(emit: (change: Change) => void): Fold;
}

/** `replaces` says that an earlier event has made the row, which only helps the store to write it faster. */
export const put = <Data>(
  table: ViewTable<Data>,
  id: string,
  position: Position,
  data: Data,
  replaces = false,
): Change => ({
  table,
  id,
  position,
  data,
  replaces,
});

/** `change` gets undefined for a row that does not exist, and may leave it so. The row holds the events `upTo` there. */
export const amend = <Data>(
  table: ViewTable<Data>,
  id: string,
  position: Position,
  change: (data: Data | undefined, upTo: Position) => Data | undefined,
): Change => ({ table, id, position, amend: change as Amend['amend'] });

/** A projection that looks at one event at a time. */
export const eachEvent = (
  tables: readonly ViewTable[],
  project: (event: never) => Change | Change[] | undefined,
): Projection => ({
  tables,
  begin: (emit) => ({
    see(event) {
      const caused = project(event as never);
      if (Array.isArray(caused)) caused.forEach(emit);
      else if (caused) emit(caused);
    },
  }),
});

/** A time as text that sorts as the time does. */
export const timeKey = (at: number) => String(at).padStart(15, '0');

/** Ids that begin with an owner and a time make each owner's rows one range, in order of time. */
export const rowId = (owner: string, at: number, id: string) => `${owner}.${timeKey(at)}.${id}`;

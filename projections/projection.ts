import type { Position, Stored } from '../src/log/event-log.js';
import type { Table } from '../src/views/view-store.js';

export interface ViewTable<Data = unknown> extends Table<Data> {
  /** The values that the table's indexes hold for a row. */
  keys?(data: Data): Record<string, string>;
}

/** Replaces a row, or amends what it holds so far. Either takes effect only on a row that is older than `position`. */
export type Change = { table: ViewTable; id: string; position: Position } & (
  { data: unknown; amend?: undefined; replaces: boolean } | { amend: (data: unknown) => unknown }
);

/** A pure function from events to row changes. */
export interface Projection {
  tables: readonly ViewTable[];
  project(events: readonly Stored[]): Change[];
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

/** `change` gets undefined for a row that does not exist, and may leave it so. */
export const amend = <Data>(
  table: ViewTable<Data>,
  id: string,
  position: Position,
  change: (data: Data | undefined) => Data | undefined,
): Change => ({ table, id, position, amend: change as (data: unknown) => unknown });

/** A projection that looks at one event at a time. It must pass over the types that it does not know. */
export const eachEvent = (
  tables: readonly ViewTable[],
  project: (event: never) => Change | Change[] | undefined,
): Projection => ({
  tables,
  project(events) {
    const changes: Change[] = [];
    for (const event of events) {
      const caused = project(event as never);
      if (Array.isArray(caused)) changes.push(...caused);
      else if (caused) changes.push(caused);
    }
    return changes;
  },
});

/** A time as text that sorts as the time does. */
export const timeKey = (at: number) => String(at).padStart(15, '0');

/** Ids that begin with an owner and a time make each owner's rows one range, in order of time. */
export const rowId = (owner: string, at: number, id: string) => `${owner}.${timeKey(at)}.${id}`;

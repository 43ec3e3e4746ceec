import type { Position } from '../log/event-log.js';
import type { Row, Table } from '../views/view-store.js';
import { plain } from './names.js';

export const tableName = (table: Table) => `rows_${plain(table.name)}`;

/** Where a store keeps a copy of an indexed key. */
export const keyField = (key: string) => `key_${plain(key)}`;

export const indexedKeys = (table: Table) => [...new Set(table.indexes.flat())];

/** As text, any JSON value comes back as it went in, whatever its members are called. */
export const encodeBody = (row: Row) => JSON.stringify([row.keys, row.data]);

export function decodeRow<Data>(id: string, position: Position, body: string): Row<Data> {
  const [keys, data] = JSON.parse(body) as [Row['keys'], Data];
  return { id, position, keys, data };
}

/** The keys of the index that serves a scan: none for the table's own order. */
export function indexFor(table: Table, keys: Record<string, string> = {}): readonly string[] {
  const names = Object.keys(keys);
  const index = [[], ...table.indexes].find(
    (candidate) => candidate.length === names.length && candidate.every((key) => names.includes(key)),
  );
  if (!index) throw new Error(`The table ${table.name} has no index on ${names.join(' and ')}`);
  return index;
}

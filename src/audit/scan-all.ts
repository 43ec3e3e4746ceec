import type { Row, Scan, Table, Views } from '../views/view-store.js';

/** Reads on to the end of a scan, `limit` rows at a time. */
export async function* scanAll<Data>(views: Views, table: Table<Data>, scan: Scan): AsyncGenerator<Row<Data>[]> {
  for (let next = scan; ;) {
    const rows = await views.scan(table, next);
    yield rows;
    const last = rows[scan.limit - 1];
    if (!last) return;
    next = scan.descending ? { ...next, before: last.id } : { ...next, after: last.id };
  }
}

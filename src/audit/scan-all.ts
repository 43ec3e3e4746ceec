import type { Row, Scan, Table, Views } from '../views/view-store.js';

/** Reads on to the end of a scan, `limit` rows at a time, or as many as `nextLimit` makes of the rows just read. */
export async function* scanAll<Data>(
  views: Views,
  table: Table<Data>,
  scan: Scan,
  nextLimit = (rows: Row<Data>[]) => rows.length,
): AsyncGenerator<Row<Data>[]> {
  for (let next = scan; ;) {
    const rows = await views.scan(table, next);
    yield rows;
    const last = rows[next.limit - 1];
    if (!last) return;
    next = { ...next, [scan.descending ? 'before' : 'after']: last.id, limit: nextLimit(rows) };
  }
}

import { START } from '../src/log/event-log.js';
import type { Row, Views } from '../src/views/view-store.js';
import type { Amend, Change, ViewTable } from './projection.js';

const NO_KEYS = {};

/** What a batch does to one table, each row once. */
export class TableChanges {
  private readonly rows = new Map<string, Row>();
  /** Amendments to rows that the batch has not made itself, and that have yet to be read. */
  private readonly waiting = new Map<string, Amend[]>();

  constructor(private readonly table: ViewTable) {}

  get size(): number {
    return this.rows.size + this.waiting.size;
  }

  add(change: Change): void {
    const { id } = change;
    const row = this.rows.get(id);
    if (row || !change.amend) {
      this.apply(change, row);
      this.waiting.delete(id);
      return;
    }
    const earlier = this.waiting.get(id);
    if (earlier) earlier.push(change);
    else this.waiting.set(id, [change]);
  }

  async write(views: Views): Promise<void> {
    const { table, rows, waiting } = this;
    const stored = waiting.size > 0 ? await views.get(table, [...waiting.keys()]) : [];
    for (const row of stored) rows.set(row.id, { ...row, likelyStored: true });
    for (const change of [...waiting.values()].flat()) this.apply(change, rows.get(change.id));
    for (const row of rows.values()) row.keys = table.keys?.(row.data) ?? NO_KEYS;
    await views.put(table, [...rows.values()]);
  }

  private apply(change: Change, row: Row | undefined): void {
    const { id, position } = change;
    if (row && row.position >= position) return;
    const data = change.amend ? change.amend(row?.data, row?.position ?? START) : change.data;
    if (data === undefined) return;
    if (row) [row.position, row.data] = [position, data];
    else this.rows.set(id, { id, position, keys: NO_KEYS, data, likelyStored: !change.amend && change.replaces });
  }
}

import type { Position, Stored } from '../src/log/event-log.js';
import type { Row, Views } from '../src/views/view-store.js';
import { PROJECTIONS } from './all.js';
import type { Change, ViewTable } from './projection.js';

const NO_KEYS = {};

/** Tells an event from whatever a restored log may hold at the same position. */
export const fingerprint = ({ stream, revision, meta }: Stored) => `${stream}@${revision}@${meta.at}`;

/**
 * Writes the rows for a batch of events that follows `from`, each row once, and then moves the checkpoint.
 * False means that someone else has moved it. The rows do no harm then, since no row goes back to an older position.
 */
export async function applyBatch(views: Views, from: Position, events: readonly Stored[]): Promise<boolean> {
  const last = events.at(-1);
  if (!last) return true;
  const byTable = new Map<ViewTable, Change[]>();
  for (const projection of PROJECTIONS) {
    for (const change of projection.project(events)) {
      const changes = byTable.get(change.table);
      if (changes) changes.push(change);
      else byTable.set(change.table, [change]);
    }
  }
  await Promise.all([...byTable].map(([table, changes]) => write(views, table, changes)));
  return views.advance(from, { position: last.position, event: fingerprint(last) });
}

async function write(views: Views, table: ViewTable, changes: Change[]): Promise<void> {
  const amended = [...new Set(changes.filter((change) => change.amend).map((change) => change.id))];
  const stored = amended.length > 0 ? await views.get(table, amended) : [];
  const rows = new Map<string, Row>(stored.map((row) => [row.id, { ...row, likelyStored: true }]));
  for (const change of changes) {
    const { id, position } = change;
    const row = rows.get(id);
    if (row && row.position >= position) continue;
    const data = change.amend ? change.amend(row?.data) : change.data;
    const likelyStored = row ? row.likelyStored : !change.amend && change.replaces;
    if (data !== undefined) rows.set(id, { id, position, keys: NO_KEYS, data, likelyStored });
  }
  for (const row of rows.values()) row.keys = table.keys?.(row.data) ?? NO_KEYS;
  await views.put(table, [...rows.values()]);
}

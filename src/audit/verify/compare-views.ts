import { isDeepStrictEqual } from 'node:util';
import { TABLES } from '../../../projections/all.js';
import { Batch } from '../../../projections/batch.js';
import { type Chunk, chunkId, entriesOf, historyTable, laneOfChunk } from '../../../projections/history.js';
import { OperatorError } from '../../basics/operator-error.js';
import { type EventLog, type Position, START } from '../../log/event-log.js';
import type { Progress } from '../../views/rebuild.js';
import type { Row, Table, Views } from '../../views/view-store.js';
import { scanAll } from '../scan-all.js';
import type { Report } from './findings.js';

const MOST_NEWER_ROWS = 200_000;

type Item = { id: string; position: Position };

/**
 * Compares the views in use with a replay into `fresh`, and gives the checkpoint that it compared at. A running service
 * moves on meanwhile. But each row names the last event applied to it, so a row that is newer than the checkpoint is
 * set aside, and compared when the replay has reached exactly that event.
 */
export async function compareViews(
  { live, fresh, log }: { live: Views; fresh: Views; log: EventLog },
  report: Report,
  progress: Progress,
): Promise<Position> {
  const { position: checkpoint } = await live.checkpoint();
  const reached = await replay(log, fresh, START, [checkpoint], progress);
  const judge = (table: Table, stored: Item | undefined, replayed: Item | undefined) => {
    if (isDeepStrictEqual(stored, replayed)) return;
    const where = `table ${table.name}, row ${stored?.id ?? replayed?.id ?? ''}`;
    if (!stored) report('row_missing', where, 'A fresh replay has this row, and the views do not.');
    else if (!replayed) report('row_unfounded', where, 'The views have this row, and a fresh replay does not.');
    else report('row_differs', where, 'This row differs from that of a fresh replay.');
  };

  const newer = new Map<Position, [Table, Item][]>();
  let setAside = 0;
  for (const table of TABLES) {
    const items = (views: Views) => (table === historyTable ? entries(views, checkpoint) : rows(views, table));
    for await (const [stored, replayed] of pairs(items(live), items(fresh))) {
      if (!stored || stored.position <= checkpoint) judge(table, stored, replayed);
      else if (++setAside <= MOST_NEWER_ROWS) {
        newer.set(stored.position, [...(newer.get(stored.position) ?? []), [table, stored]]);
      } else throw new OperatorError('The views change too fast to be compared in full. Try again at a quieter time.');
    }
  }
  const stops = [...newer.keys()].sort((a, b) => a - b);
  await replay(log, fresh, reached, stops, undefined, async (stop) => {
    for (const [table, stored] of newer.get(stop) ?? []) judge(table, stored, (await fresh.get(table, [stored.id]))[0]);
  });
  return checkpoint;
}

/** Applies the events up to each stop in turn, and gives the position of the last. */
async function replay(
  log: EventLog,
  views: Views,
  after: Position,
  stops: readonly Position[],
  progress?: Progress,
  atStop?: (stop: Position) => Promise<void>,
): Promise<Position> {
  let [position, next, count] = [after, 0, 0];
  for await (let events of log.replay(after)) {
    for (let stop = stops[next]; stop !== undefined && events.length > 0; stop = stops[next]) {
      const beyond = events.findIndex((event) => event.position > stop);
      const batch = new Batch();
      const rest = batch.add(beyond < 0 ? events : events.slice(0, beyond));
      await batch.write(views, position);
      position = batch.last?.position ?? position;
      progress?.((count += batch.events), position);
      events = events.slice(batch.events);
      if (beyond < 0 || rest.length > 0) continue;
      await atStop?.(stop);
      next++;
    }
    if (next === stops.length) break;
  }
  for (const stop of stops.slice(next)) await atStop?.(stop);
  return position;
}

async function* rows<Data>(views: Views, table: Table<Data>, limit = 1000): AsyncGenerator<Row<Data>> {
  for await (const page of scanAll(views, table, { limit })) yield* page;
}

/** Where the history's chunks end depends on the batches, so it is compared entry by entry. */
async function* entries(views: Views, upTo: Position): AsyncGenerator<Item> {
  let [lane, after] = ['', START];
  for await (const { id, data } of rows<Chunk>(views, historyTable, 8)) {
    if (laneOfChunk(id) !== lane) [lane, after] = [laneOfChunk(id), START];
    for (const entry of entriesOf(data)) {
      if (entry.position <= after || entry.position > upTo) continue;
      after = entry.position;
      yield { id: chunkId(lane, after), ...entry };
    }
  }
}

/** Pairs two sequences that are ordered by id. */
async function* pairs(left: AsyncGenerator<Item>, right: AsyncGenerator<Item>) {
  const next = async (items: AsyncGenerator<Item>) => (await items.next()).value as Item | undefined;
  let [a, b] = [await next(left), await next(right)];
  while (a ?? b) {
    const [takeA, takeB] = a && b ? [a.id <= b.id, b.id <= a.id] : [!b, !a];
    yield [takeA ? a : undefined, takeB ? b : undefined] as const;
    if (takeA) a = await next(left);
    if (takeB) b = await next(right);
  }
}

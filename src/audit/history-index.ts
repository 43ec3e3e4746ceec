import { calendarTable, dayId } from '../../projections/calendar.js';
import { type Chunk, chunkId, entriesOf, type Entry, historyTable } from '../../projections/history.js';
import { HOUR_MS } from '../../projections/hourly-stats.js';
import type { Position } from '../log/event-log.js';
import type { Row, Views } from '../views/view-store.js';
import { scanAll } from './scan-all.js';

/** The positions above `after`, up to and including `upTo`. */
export interface Range {
  after: Position;
  upTo: Position;
}

const MOST_PER_READ = { chunks: 64, numbers: 250_000 };

/** A chunk holds from one entry to a whole batch of them, so reads begin small, and grow while the chunks are small. */
function chunksToRead(before: Row<Chunk>[]): number {
  const largest = Math.max(...before.map(({ data }) => data.numbers.length));
  return Math.min(4 * before.length, MOST_PER_READ.chunks, Math.ceil(MOST_PER_READ.numbers / largest));
}

/** A lane's entries within a range, each once, a chunk at a time. */
export async function* walkLane(
  views: Views,
  lane: string,
  range: Range,
  newestFirst = false,
): AsyncGenerator<Entry[]> {
  let { after, upTo } = range;
  if (after >= upTo) return;
  // The chunk that holds the range's end is named for a later position.
  const end = { after: chunkId(lane, Math.max(0, upTo - 1)), before: `${lane}~`, limit: 1 };
  const [last] = await views.scan(historyTable, end);
  const bounds = { after: after < 0 ? lane : chunkId(lane, after), before: `${last?.id ?? lane}~` };
  const scan = { ...bounds, descending: newestFirst, limit: 2 };
  for await (const rows of scanAll(views, historyTable, scan, chunksToRead)) {
    for (const { data } of rows) {
      const entries = entriesOf(data).filter(({ position }) => position > after && position <= upTo);
      if (newestFirst) upTo = (entries[0]?.position ?? upTo + 1) - 1;
      else after = entries.at(-1)?.position ?? after;
      yield newestFirst ? entries.reverse() : entries;
    }
  }
}

/** The part of the log outside which no event of this period lies. */
export async function rangeOfPeriod(views: Views, from = 0, to?: number): Promise<Range> {
  const range = { after: Infinity, upTo: -Infinity };
  const days = { after: dayId(from).slice(0, -1), before: to === undefined ? '~' : `${dayId(to)}~`, limit: 500 };
  for await (const rows of scanAll(views, calendarTable, days)) {
    for (const [hour, [first, last]] of rows.flatMap(({ data }) => Object.entries(data))) {
      if (Number(hour) + HOUR_MS <= from || Number(hour) > (to ?? Infinity)) continue;
      range.after = Math.min(range.after, first - 1);
      range.upTo = Math.max(range.upTo, last);
    }
  }
  return range;
}

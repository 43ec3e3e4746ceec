import type { Position, Stored } from '../src/log/event-log.js';
import type { PublicationEvent } from '../src/publications/publication-events.js';
import { amend, type Projection, timeKey, type ViewTable } from './projection.js';

export const HOUR_MS = 3_600_000;

/** Each bucket is this much wider than the last, so a median is off by 10% at most. */
const GROWTH = 1.2;

export interface HourRow {
  succeeded: number;
  failed: number;
  /** How many responses fell into each bucket of response times. */
  times: number[];
}

export const hourTable: ViewTable<HourRow> = { name: 'hourly_stats', indexes: [] };

export const hourOf = (at: number) => at - (at % HOUR_MS);

export const hourRowId = (webhookId: string, at: number) => `${webhookId}.${timeKey(hourOf(at))}`;

interface Sample {
  position: Position;
  succeeded: boolean;
  /** Null without a response. */
  durationMs: number | null;
}

function count(row: HourRow, { succeeded, durationMs }: Sample): HourRow {
  row[succeeded ? 'succeeded' : 'failed']++;
  if (durationMs === null) return row;
  const bucket = Math.round(Math.log(Math.max(1, durationMs)) / Math.log(GROWTH));
  while (row.times.length <= bucket) row.times.push(0);
  row.times[bucket] = (row.times[bucket] ?? 0) + 1;
  return row;
}

export const hourlyStats: Projection = {
  tables: [hourTable],
  begin(emit) {
    const runs: { webhookId: string; hour: number; last: Position; samples: Sample[] }[] = [];
    const newest = new Map<string, (typeof runs)[number]>();
    return {
      see(event) {
        const { type, data, meta, position } = event as Stored<PublicationEvent>;
        if (type !== 'DeliverySucceeded' && type !== 'DeliveryFailed') return;
        const [webhookId, hour] = [data.webhook_id, hourOf(meta.at)];
        let run = newest.get(webhookId);
        if (run?.hour !== hour) {
          runs.push((run = { webhookId, hour, last: position, samples: [] }));
          newest.set(webhookId, run);
        }
        const durationMs = data.http_status === null ? null : data.duration_ms;
        run.samples.push({ position, succeeded: type === 'DeliverySucceeded', durationMs });
        run.last = position;
      },
      end() {
        for (const { webhookId, hour, last, samples } of runs) {
          // A repeated batch may end elsewhere, so the row may hold some of these already.
          const change = (row: HourRow = { succeeded: 0, failed: 0, times: [] }, upTo: Position) =>
            samples.filter(({ position }) => position > upTo).reduce(count, row);
          emit(amend(hourTable, hourRowId(webhookId, hour), last, change));
        }
      },
    };
  },
};

export function medianMs(rows: readonly HourRow[]): number | null {
  const times: number[] = [];
  for (const row of rows) row.times.forEach((count, bucket) => (times[bucket] = (times[bucket] ?? 0) + count));
  let rest = times.reduce((sum, count) => sum + count, 0) / 2;
  const bucket = times.findIndex((count) => (rest -= count) <= 0);
  return bucket < 0 ? null : Math.round(GROWTH ** bucket);
}

import type { Stored } from '../src/log/event-log.js';
import type { PublicationEvent } from '../src/publications/publication-events.js';
import { amend, eachEvent, timeKey, type ViewTable } from './projection.js';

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

export const hourlyStats = eachEvent([hourTable], ({ type, data, meta, position }: Stored<PublicationEvent>) => {
  if (type !== 'DeliverySucceeded' && type !== 'DeliveryFailed') return undefined;
  return amend(hourTable, hourRowId(data.webhook_id, meta.at), position, (before) => {
    const row = before ?? { succeeded: 0, failed: 0, times: [] };
    row[type === 'DeliverySucceeded' ? 'succeeded' : 'failed']++;
    if (data.http_status === null) return row;
    const bucket = Math.round(Math.log(Math.max(1, data.duration_ms)) / Math.log(GROWTH));
    while (row.times.length <= bucket) row.times.push(0);
    row.times[bucket] = (row.times[bucket] ?? 0) + 1;
    return row;
  });
});

export function medianMs(rows: readonly HourRow[]): number | null {
  const times: number[] = [];
  for (const row of rows) row.times.forEach((count, bucket) => (times[bucket] = (times[bucket] ?? 0) + count));
  let rest = times.reduce((sum, count) => sum + count, 0) / 2;
  const bucket = times.findIndex((count) => (rest -= count) <= 0);
  return bucket < 0 ? null : Math.round(GROWTH ** bucket);
}

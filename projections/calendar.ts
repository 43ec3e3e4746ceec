import type { Position } from '../src/log/event-log.js';
import { HOUR_MS, hourOf } from './hourly-stats.js';
import { amend, type Projection, timeKey, type ViewTable } from './projection.js';

export type Span = [first: Position, last: Position];

/**
 * A row for each day, which says where in the log each hour's events lie, by the hour's start. Instances' clocks
 * differ, so spans may overlap, and a search by time could not simply bisect the log.
 */
export const calendarTable: ViewTable<Record<string, Span>> = { name: 'calendar', indexes: [] };

export const dayId = (at: number) => timeKey(at - (at % (24 * HOUR_MS)));

export const calendar: Projection = {
  tables: [calendarTable],
  begin(emit) {
    const runs: { hour: number; first: Position; last: Position }[] = [];
    return {
      see({ position, meta }) {
        const run = runs.at(-1);
        if (run && meta.at >= run.hour && meta.at < run.hour + HOUR_MS) run.last = position;
        else runs.push({ hour: hourOf(meta.at), first: position, last: position });
      },
      end() {
        for (const { hour, first, last } of runs) {
          const span = (day?: Record<string, Span>): Span => [day?.[String(hour)]?.[0] ?? first, last];
          emit(amend(calendarTable, dayId(hour), last, (day) => ({ ...day, [hour]: span(day) })));
        }
      },
    };
  },
};

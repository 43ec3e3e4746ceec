import { setTimeout } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { timeKey } from '../../projections/projection.js';
import { invalidField } from '../basics/refusal.js';
import { EventLog } from '../log/event-log.js';
import { Projector } from './projector.js';
import type { Table, Views } from './view-store.js';

const CATCH_UP_MS = 2000;
const POLL_MS = 10;

export interface PageRequest {
  limit: number;
  cursor?: string | undefined;
}

export interface ListRequest extends PageRequest {
  /** Rows that match any one of these sets of index keys. */
  anyOf?: Record<string, string>[] | undefined;
  /** Both ends are included. */
  from?: number | undefined;
  to?: number | undefined;
  oldestFirst?: boolean;
}

export interface Page<Item> {
  data: Item[];
  next_cursor: string | null;
  behind: boolean;
}

export const invalidCursor = () =>
  invalidField('cursor', 'invalid_cursor', 'must be the next_cursor of an earlier page.');

/** Reads the views for queries. */
@Injectable()
export class Lists {
  constructor(
    private readonly projector: Projector,
    private readonly log: EventLog,
  ) {}

  /** The views, once they reflect what the client has just done, or have had 2 s to. */
  async caughtUp(): Promise<{ views: Views; behind: boolean }> {
    const deadline = performance.now() + CATCH_UP_MS;
    const head = await this.log.head();
    for (;;) {
      const { views, position } = this.projector;
      const behind = position < head && (await views.checkpoint()).position < head;
      if (!behind || performance.now() >= deadline) return { views, behind };
      this.projector.hurry();
      await setTimeout(POLL_MS);
    }
  }

  /** One owner's rows, newest first, from a table whose ids come from `rowId`. */
  async page<Data>(table: Table<Data>, owner: string, request: ListRequest): Promise<Page<Data>> {
    const { limit, cursor, from = 0, to, anyOf = [undefined], oldestFirst = false } = request;
    if (cursor !== undefined && !/^\d{15}\.[0-9a-f-]{36}$/.test(cursor)) {
      throw invalidCursor();
    }
    let [lower, upper] = [timeKey(from), to === undefined ? '~' : timeKey(to + 1)];
    if (cursor !== undefined && oldestFirst && cursor > lower) lower = cursor;
    if (cursor !== undefined && !oldestFirst && cursor < upper) upper = cursor;
    const range = {
      after: `${owner}.${lower}`,
      before: `${owner}.${upper}`,
      descending: !oldestFirst,
      limit: limit + 1,
    };

    const { views, behind } = await this.caughtUp();
    const scans = await Promise.all(anyOf.map((keys) => views.scan(table, { ...range, keys })));
    // A row whose keys changed between two of the scans is in both.
    const rows = [...new Map(scans.flat().map((row) => [row.id, row])).values()];
    rows.sort((a, b) => (a.id < b.id === oldestFirst ? -1 : 1));
    const last = rows.length > limit ? rows[limit - 1] : undefined;
    return {
      data: rows.slice(0, limit).map((row) => row.data),
      next_cursor: last?.id.slice(owner.length + 1) ?? null,
      behind,
    };
  }
}

import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { type Entry, type Kind, laneOf } from '../../projections/history.js';
import { EventLog, type Position, START } from '../log/event-log.js';
import { invalidCursor, Lists, type Page, type PageRequest } from '../views/lists.js';
import type { Views } from '../views/view-store.js';
import type { AuditEvent } from './audit-schemas.js';
import { DELIVERY_EVENTS } from './disclosure.js';
import { type Range, rangeOfPeriod, walkLane } from './history-index.js';
import { Redactor } from './redactor.js';

/** What one request may look through, in entries. Past that it answers with what it has, and a cursor. */
const BUDGET = 250_000;
/** Fetching a chunk takes about as long as going through this many entries. */
const CHUNK_COST = 25;

export interface HistoryRequest extends PageRequest {
  workspace: string | null;
  webhook?: string | undefined;
  type?: string[] | undefined;
  kind?: Kind | undefined;
  actor?: string | undefined;
  from?: number | undefined;
  to?: number | undefined;
  after?: Position | undefined;
  order: 'oldest' | 'newest';
}

export class ListHistory extends Query<Page<AuditEvent> & { position: Position }> {
  constructor(readonly request: HistoryRequest) {
    super();
  }
}

export const kindOfType = (type: string): Kind => (Object.hasOwn(DELIVERY_EVENTS, type) ? 'delivery' : 'configuration');

function matcher({ webhook, type, kind, actor, from = 0, to = Infinity }: HistoryRequest) {
  const actors = actor === undefined ? undefined : [actor, `user:${actor}`, `token:${actor}`];
  return (entry: Entry) =>
    entry.at >= from &&
    entry.at <= to &&
    (type?.includes(entry.type) ?? true) &&
    (actors?.includes(entry.actor) ?? true) &&
    (kind === undefined || kindOfType(entry.type) === kind) &&
    (webhook === undefined || entry.webhooks.includes(webhook));
}

@QueryHandler(ListHistory)
export class ListHistoryHandler implements IQueryHandler<ListHistory> {
  constructor(
    private readonly lists: Lists,
    private readonly log: EventLog,
    private readonly redactor: Redactor,
  ) {}

  async execute({ request }: ListHistory) {
    const { workspace, cursor, after = START, order } = request;
    if (cursor !== undefined && !/^\d{1,15}$/.test(cursor)) throw invalidCursor();
    const { views, behind } = await this.lists.caughtUp();
    // Rows beyond the checkpoint may be half written, and a follower must miss nothing.
    const { position: checkpoint } = await views.checkpoint();
    const range = { after, upTo: checkpoint };
    if (cursor !== undefined && order === 'oldest') range.after = Math.max(after, Number(cursor));
    if (cursor !== undefined && order === 'newest') range.upTo = Math.min(checkpoint, Number(cursor) - 1);

    const { positions, stoppedAt } = await search(views, await narrowed(views, range, request), request);
    const events = await Promise.all(positions.map((position) => this.log.readAt(position)));
    return {
      // A view never decides what a caller may see.
      data: events.flatMap((event) =>
        event && (workspace === null || event.meta.workspace === workspace) ? this.redactor.present(event) : [],
      ),
      next_cursor: stoppedAt === undefined ? null : String(stoppedAt),
      behind,
      position: (order === 'oldest' ? stoppedAt : undefined) ?? Math.max(range.after, checkpoint),
    };
  }
}

async function narrowed(views: Views, range: Range, { from, to }: HistoryRequest): Promise<Range> {
  if (from === undefined && to === undefined) return range;
  const period = await rangeOfPeriod(views, from, to);
  return { after: Math.max(range.after, period.after), upTo: Math.min(range.upTo, period.upTo) };
}

async function search(views: Views, range: Range, request: HistoryRequest) {
  const { workspace, kind, type, limit, order } = request;
  const noTraffic = kind === 'configuration' || type?.every((one) => kindOfType(one) === 'configuration');
  const lane = laneOf(workspace, noTraffic ? 'configuration' : 'all');
  const matches = matcher(request);
  const positions: Position[] = [];
  let spent = 0;
  for await (const chunk of walkLane(views, lane, range, order === 'newest')) {
    const entries = chunk.slice(0, Math.max(1, BUDGET - spent));
    for (const { position } of entries.filter(matches)) {
      if (positions.length === limit) return { positions, stoppedAt: positions.at(-1) };
      positions.push(position);
    }
    spent += CHUNK_COST + entries.length;
    if (spent >= BUDGET && entries.length > 0) return { positions, stoppedAt: entries.at(-1)?.position };
  }
  return { positions, stoppedAt: undefined };
}

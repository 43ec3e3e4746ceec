import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { z } from 'zod';
import { HOUR_MS, hourOf, hourRowId, hourTable, medianMs } from '../../projections/hourly-stats.js';
import { iso } from '../basics/time.js';
import { Timestamp } from '../http/schemas.js';
import { Lists } from '../views/lists.js';
import { existingWebhooks } from '../workspaces/workspace.js';
import { Workspaces } from '../workspaces/workspaces.js';

const HOURS = 24;

export const StatsSchema = z.object({
  data: z.array(
    z
      .object({
        webhook_id: z.string(),
        succeeded: z.int(),
        failed: z.int(),
        median_ms: z.int().nullable().meta({ description: 'Of the responses, to within 10%.' }),
        hours: z.array(z.object({ start: Timestamp, succeeded: z.int(), failed: z.int() })),
      })
      .meta({ id: 'WebhookStats' }),
  ),
  behind: z.boolean(),
});

/** Each webhook's results in this hour and the 23 before it. */
export class GetWebhookStats extends Query<z.output<typeof StatsSchema>> {
  constructor(readonly workspace: string) {
    super();
  }
}

@QueryHandler(GetWebhookStats)
export class GetWebhookStatsHandler implements IQueryHandler<GetWebhookStats> {
  constructor(
    private readonly workspaces: Workspaces,
    private readonly lists: Lists,
  ) {}

  async execute({ workspace }: GetWebhookStats) {
    const webhooks = existingWebhooks(await this.workspaces.get(workspace));
    const current = hourOf(Date.now());
    const starts = Array.from({ length: HOURS }, (_, hour) => current - (HOURS - 1 - hour) * HOUR_MS);
    const { views, behind } = await this.lists.caughtUp();
    const ids = webhooks.flatMap(({ id }) => starts.map((start) => hourRowId(id, start)));
    const stored = new Map((await views.get(hourTable, ids)).map(({ id, data }) => [id, data]));
    const data = webhooks.map(({ id }) => {
      const rows = starts.map((start) => ({
        start,
        succeeded: 0,
        failed: 0,
        times: [],
        ...stored.get(hourRowId(id, start)),
      }));
      return {
        webhook_id: id,
        succeeded: rows.reduce((sum, row) => sum + row.succeeded, 0),
        failed: rows.reduce((sum, row) => sum + row.failed, 0),
        median_ms: medianMs(rows),
        hours: rows.map(({ start, succeeded, failed }) => ({ start: iso(start), succeeded, failed })),
      };
    });
    return { data, behind };
  }
}

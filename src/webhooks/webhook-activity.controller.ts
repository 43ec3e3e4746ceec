import { Controller } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import { READER } from '../access/caller.js';
import { type Call, H, Input, type Reply, Route, route, W } from '../http/route.js';
import { listOf, PageQuery } from '../http/schemas.js';
import { GetWebhookHistory, WebhookChangeSchema } from './webhook-history.js';
import { GetWebhookStats, StatsSchema } from './webhook-stats.js';

const getHistory = route({
  name: 'getWebhookHistory',
  method: 'GET',
  path: `${H}/history`,
  access: READER,
  summary: "A webhook's own changes, newest first",
  query: PageQuery,
  response: listOf(WebhookChangeSchema),
});

const getStats = route({
  name: 'getWebhookStats',
  method: 'GET',
  path: `${W}/webhook-stats`,
  access: READER,
  summary: "Each webhook's results over the last 24 hours",
  response: StatsSchema,
});

@Controller()
export class WebhookActivityController {
  constructor(private readonly queries: QueryBus) {}

  @Route(getHistory)
  history(@Input() { params, query }: Call<typeof getHistory>): Reply<typeof getHistory> {
    return this.queries.execute(new GetWebhookHistory(params.workspace, params.id, query));
  }

  @Route(getStats)
  stats(@Input() { params }: Call<typeof getStats>): Reply<typeof getStats> {
    return this.queries.execute(new GetWebhookStats(params.workspace));
  }
}

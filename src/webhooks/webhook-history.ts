import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { z } from 'zod';
import { iso } from '../basics/time.js';
import { ActorSchema, Timestamp } from '../http/schemas.js';
import { invalidCursor, type Page, type PageRequest } from '../views/lists.js';
import { requireWebhook } from '../workspaces/workspace.js';
import { Workspaces } from '../workspaces/workspaces.js';
import { maskHeaders, WebhookSchema } from './webhook-schemas.js';

const { shape } = WebhookSchema;

const Details = z
  .object({
    url: shape.url,
    events: shape.events,
    description: shape.description,
    status: shape.status,
    auto_retry: shape.auto_retry,
    standard_webhooks: shape.standard_webhooks,
    headers: shape.headers,
    rate_limit_per_s: shape.rate_limit_per_s,
    reason: z.enum(['user', 'downgrade', 'upgrade']),
    plan: z.string(),
    no_room: z.boolean(),
  })
  .partial();

export const WebhookChangeSchema = z
  .object({
    type: z.enum([
      'WebhookCreated',
      'WebhookUpdated',
      'SecretRotated',
      'WebhookDisabled',
      'WebhookEnabled',
      'WebhookDeleted',
      'WebhookRestored',
    ]),
    at: Timestamp,
    actor: ActorSchema,
    data: Details,
  })
  .meta({ id: 'WebhookChange' });

export class GetWebhookHistory extends Query<Page<z.output<typeof WebhookChangeSchema>>> {
  constructor(
    readonly workspace: string,
    readonly id: string,
    readonly page: PageRequest,
  ) {
    super();
  }
}

@QueryHandler(GetWebhookHistory)
export class GetWebhookHistoryHandler implements IQueryHandler<GetWebhookHistory> {
  constructor(private readonly workspaces: Workspaces) {}

  async execute({ workspace, id, page: { limit, cursor } }: GetWebhookHistory) {
    if (cursor !== undefined && !/^\d+$/.test(cursor)) throw invalidCursor();
    requireWebhook(await this.workspaces.get(workspace), id);
    const own = (await this.workspaces.history(workspace))
      .filter(
        ({ data, revision }) => 'webhook_id' in data && data.webhook_id === id && revision < Number(cursor ?? Infinity),
      )
      .reverse();
    // Parsing keeps only the members that the schema lists, and so no secret.
    const data = own.slice(0, limit).map(({ type, data, meta }) =>
      WebhookChangeSchema.parse({
        type,
        at: iso(meta.at),
        actor: meta.actor,
        data: 'headers' in data && data.headers ? { ...data, headers: maskHeaders(data.headers) } : data,
      }),
    );
    return { data, next_cursor: own.length > limit ? String(own[limit - 1]?.revision) : null, behind: false };
  }
}

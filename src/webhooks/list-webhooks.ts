import { type IQueryHandler, Query, QueryBus, QueryHandler } from '@nestjs/cqrs';
import { lastTestTable } from '../../projections/last-tests.js';
import { Refusal } from '../basics/refusal.js';
import { GetDelivery } from '../deliveries/get-delivery.js';
import { invalidCursor, Lists, type Page } from '../views/lists.js';
import { ViewsUnavailable } from '../views/view-store.js';
import { existingWebhooks, requireWebhook, type Webhook, type Workspace } from '../workspaces/workspace.js';
import { Workspaces } from '../workspaces/workspaces.js';
import { type LastTest, presentWebhook, type WebhookView } from './webhook-schemas.js';

const EXCERPT_LENGTH = 500;

type Selection = { id: string } | { limit?: number | undefined; cursor?: string | undefined };

/** One webhook, or a page of them, newest first. */
export class ListWebhooks extends Query<Page<WebhookView>> {
  constructor(
    readonly workspace: string,
    readonly selection: Selection,
  ) {
    super();
  }
}

@QueryHandler(ListWebhooks)
export class ListWebhooksHandler implements IQueryHandler<ListWebhooks> {
  constructor(
    private readonly workspaces: Workspaces,
    private readonly lists: Lists,
    private readonly queries: QueryBus,
  ) {}

  async execute({ workspace, selection }: ListWebhooks) {
    const { webhooks, next_cursor } = select(await this.workspaces.get(workspace), selection);
    const { tests, behind } = await this.lastTestIds(webhooks);
    const data = await Promise.all(
      webhooks.map(async (webhook) => {
        const test = tests.get(webhook.id);
        return presentWebhook(webhook, test === undefined ? null : await this.lastTest(workspace, webhook.id, test));
      }),
    );
    return { data, next_cursor, behind };
  }

  /** Only the last test comes from a view, and webhooks can be managed without it. */
  private async lastTestIds(webhooks: Webhook[]) {
    try {
      const { views, behind } = await this.lists.caughtUp();
      const rows = await views.get(
        lastTestTable,
        webhooks.map(({ id }) => id),
      );
      return { tests: new Map(rows.map(({ id, data }) => [id, data])), behind };
    } catch (error) {
      if (error instanceof ViewsUnavailable) return { tests: new Map<string, string>(), behind: true };
      throw error;
    }
  }

  private async lastTest(workspace: string, webhookId: string, id: string): Promise<LastTest | null> {
    const test = await this.queries.execute(new GetDelivery(workspace, webhookId, id)).catch((error: unknown) => {
      // The webhook may have been deleted while the list waited for its view.
      if (!(error instanceof Refusal)) throw error;
    });
    if (!test) return null;
    const { retryable, times_sent, payload_erased, request, response, chain, ...delivery } = test;
    return { ...delivery, response_excerpt: response?.body?.slice(0, EXCERPT_LENGTH).toWellFormed() ?? null };
  }
}

function select(workspace: Workspace, selection: Selection) {
  if ('id' in selection) return { webhooks: [requireWebhook(workspace, selection.id)], next_cursor: null };
  const { cursor, limit = Infinity } = selection;
  // Deleted webhooks keep their place, so a cursor outlasts the one that it names.
  const order = [...workspace.webhooks.keys()];
  const end = cursor === undefined ? order.length : order.indexOf(cursor);
  if (end < 0) throw invalidCursor();
  const older = new Set(order.slice(0, end));
  const rest = existingWebhooks(workspace)
    .filter(({ id }) => older.has(id))
    .reverse();
  return { webhooks: rest.slice(0, limit), next_cursor: rest.length > limit ? (rest[limit - 1]?.id ?? null) : null };
}

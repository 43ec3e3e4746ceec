import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { type ListRequest, Lists, type Page } from '../views/lists.js';
import type { Table } from '../views/view-store.js';
import { requireWebhook } from '../workspaces/workspace.js';
import { Workspaces } from '../workspaces/workspaces.js';

/** A page of one webhook's Deliveries, Replays or Dead Letters. */
export class ListWebhookRows<Row> extends Query<Page<Row>> {
  constructor(
    readonly table: Table<Row>,
    readonly webhook: { workspace: string; id: string },
    readonly request: ListRequest,
  ) {
    super();
  }
}

@QueryHandler(ListWebhookRows)
export class ListWebhookRowsHandler implements IQueryHandler<ListWebhookRows<unknown>> {
  constructor(
    private readonly workspaces: Workspaces,
    private readonly lists: Lists,
  ) {}

  async execute({ table, webhook: { workspace, id }, request }: ListWebhookRows<unknown>) {
    // Rows are kept by webhook, so this check is what keeps workspaces apart.
    requireWebhook(await this.workspaces.get(workspace), id);
    return this.lists.page(table, id, request);
  }
}

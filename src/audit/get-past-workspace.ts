import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import type { z } from 'zod';
import { iso } from '../basics/time.js';
import { Catalog } from '../catalog/catalog.js';
import { emptySnapshot, fold } from '../log/decider.js';
import { NO_STREAM, type Stored } from '../log/event-log.js';
import { presentWebhook } from '../webhooks/webhook-schemas.js';
import { existingWebhooks, termsOf, workspaceDecider } from '../workspaces/workspace.js';
import { Workspaces } from '../workspaces/workspaces.js';
import { type PastWorkspaceSchema, PastWebhookSchema } from './audit-schemas.js';
import { CONFIG, disclose, shownOf } from './disclosure.js';
import { Redactor } from './redactor.js';

const SHOWN_CONFIG = shownOf(CONFIG);

export const workspaceAfter = (events: readonly Stored[]) =>
  fold(workspaceDecider, emptySnapshot(workspaceDecider.initial), events);

export class GetPastWorkspace extends Query<z.output<typeof PastWorkspaceSchema>> {
  constructor(
    readonly workspace: string,
    /** The present, unless given. */
    readonly at: number | undefined,
  ) {
    super();
  }
}

@QueryHandler(GetPastWorkspace)
export class GetPastWorkspaceHandler implements IQueryHandler<GetPastWorkspace> {
  constructor(
    private readonly workspaces: Workspaces,
    private readonly catalog: Catalog,
    private readonly redactor: Redactor,
  ) {}

  async execute({ workspace, at }: GetPastWorkspace) {
    const history = await this.workspaces.history(workspace);
    const past = workspaceAfter(history.filter(({ meta }) => meta.at <= (at ?? Infinity)));
    const { plan, webhook_limit } = termsOf(past.state, this.catalog.defaultPlan);
    const mask = this.redactor.maskIn(workspace);
    return {
      workspace,
      at: iso(at ?? Math.max(Date.now(), past.at)),
      revision: past.revision === NO_STREAM ? null : past.revision,
      plan,
      webhook_limit,
      closed: past.state.closed,
      webhooks: existingWebhooks(past.state).map((webhook) =>
        PastWebhookSchema.parse({ ...presentWebhook(webhook, null), ...disclose(SHOWN_CONFIG, webhook.config, mask) }),
      ),
    };
  }
}

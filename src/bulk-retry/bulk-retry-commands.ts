import { randomUUID } from 'node:crypto';
import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { Holder } from '../access/token.js';
import { ManualSends } from '../deliveries/manual-sends.js';
import type { WorkspaceOrigin } from '../log/event-log.js';
import { requireActiveWebhook, requireWebhook } from '../workspaces/workspace.js';
import { Workspaces } from '../workspaces/workspaces.js';
import { FailedChains, type Period } from './failed-chains.js';
import { Runs } from './run-streams.js';
import { requestStop } from './run.js';
import { Runner } from './runner.js';

export class StartBulkRetry extends Command<undefined> {
  constructor(
    readonly origin: WorkspaceOrigin,
    readonly holder: Holder,
    readonly webhookId: string,
    readonly period: Period,
  ) {
    super();
  }
}

@CommandHandler(StartBulkRetry)
export class StartBulkRetryHandler implements ICommandHandler<StartBulkRetry> {
  constructor(
    private readonly workspaces: Workspaces,
    private readonly manualSends: ManualSends,
    private readonly chains: FailedChains,
    private readonly runner: Runner,
  ) {}

  async execute({ origin, holder, webhookId, period }: StartBulkRetry): Promise<undefined> {
    requireActiveWebhook(await this.workspaces.get(origin.workspace), webhookId);
    this.manualSends.admit(origin.workspace);
    const { total, more } = await this.chains.count(webhookId, period);
    await this.runner.start(origin, holder, { webhook_id: webhookId, run_id: randomUUID(), ...period, total, more });
  }
}

export class StopBulkRetry extends Command<undefined> {
  constructor(
    readonly origin: WorkspaceOrigin,
    readonly webhookId: string,
  ) {
    super();
  }
}

@CommandHandler(StopBulkRetry)
export class StopBulkRetryHandler implements ICommandHandler<StopBulkRetry> {
  constructor(
    private readonly workspaces: Workspaces,
    private readonly runs: Runs,
  ) {}

  async execute({ origin, webhookId }: StopBulkRetry): Promise<undefined> {
    requireWebhook(await this.workspaces.get(origin.workspace), webhookId);
    await this.runs.change(webhookId, origin, requestStop);
  }
}

import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { Catalog } from '../catalog/catalog.js';
import type { WorkspaceOrigin } from '../log/event-log.js';
import { changePlan, type PlanChange, type PlanRequest } from '../workspaces/plan-decisions.js';
import { Workspaces } from '../workspaces/workspaces.js';

export class ChangePlan extends Command<PlanChange> {
  constructor(
    readonly origin: WorkspaceOrigin,
    readonly request: PlanRequest,
    readonly dryRun: boolean,
  ) {
    super();
  }
}

@CommandHandler(ChangePlan)
export class ChangePlanHandler implements ICommandHandler<ChangePlan> {
  constructor(
    private readonly workspaces: Workspaces,
    private readonly catalog: Catalog,
  ) {}

  async execute({ origin, request, dryRun }: ChangePlan) {
    let change!: PlanChange;
    await this.workspaces.change(origin.workspace, origin, (workspace, now) => {
      change = changePlan(workspace, this.catalog.defaultPlan, request, now);
      return dryRun ? [] : change.events;
    });
    return change;
  }
}

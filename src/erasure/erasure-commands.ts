import { setTimeout } from 'node:timers/promises';
import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { notFound } from '../basics/refusal.js';
import type { WorkspaceOrigin } from '../log/event-log.js';
import { requirePublished } from '../publications/publication.js';
import { Workspaces } from '../workspaces/workspaces.js';
import { Eraser } from './eraser.js';
import { closeWorkspace, erasePayload } from './erasure-decisions.js';
import { WorkspaceSweeper } from './workspace-sweeper.js';

const PATIENCE_MS = 10_000;

export class ErasePayload extends Command<undefined> {
  constructor(
    readonly origin: WorkspaceOrigin,
    readonly eventId: string,
  ) {
    super();
  }
}

@CommandHandler(ErasePayload)
export class ErasePayloadHandler implements ICommandHandler<ErasePayload> {
  constructor(private readonly eraser: Eraser) {}

  async execute({ origin, eventId }: ErasePayload): Promise<undefined> {
    await this.eraser.erase(eventId, origin, (state) => {
      if (requirePublished(state, origin.workspace).event_id !== eventId) throw notFound('event');
      return erasePayload(state, 'request');
    });
  }
}

/** Gives whether all its payloads are gone already. If not, the erasure goes on by itself. */
export class CloseWorkspace extends Command<boolean> {
  constructor(readonly origin: WorkspaceOrigin) {
    super();
  }
}

@CommandHandler(CloseWorkspace)
export class CloseWorkspaceHandler implements ICommandHandler<CloseWorkspace> {
  constructor(
    private readonly workspaces: Workspaces,
    private readonly sweeper: WorkspaceSweeper,
  ) {}

  async execute({ origin }: CloseWorkspace) {
    await this.workspaces.change(origin.workspace, origin, closeWorkspace);
    // The finisher takes a failed sweep up again, and reports what is wrong.
    const swept = this.sweeper.sweep(origin.workspace).then(
      () => true,
      () => false,
    );
    return Promise.race([swept, setTimeout(PATIENCE_MS, false, { ref: false })]);
  }
}

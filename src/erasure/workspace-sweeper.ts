import { Injectable } from '@nestjs/common';
import { laneOf } from '../../projections/history.js';
import { walkLane } from '../audit/history-index.js';
import { EventLog, type Position, type Stored } from '../log/event-log.js';
import { serviceOrigin } from '../log/origin.js';
import type { PublicationEvent } from '../publications/publication-events.js';
import { Lists } from '../views/lists.js';
import { ViewsUnavailable } from '../views/view-store.js';
import { Chores } from './chores.js';
import { Eraser, inGroups } from './eraser.js';
import { erasePayload } from './erasure-decisions.js';

const PAYLOADS_PER_MARK = 1000;

/** Erases the payloads of closed workspaces. */
@Injectable()
export class WorkspaceSweeper {
  private readonly sweeps = new Map<string, Promise<void>>();

  constructor(
    private readonly log: EventLog,
    private readonly lists: Lists,
    private readonly eraser: Eraser,
    private readonly chores: Chores,
  ) {}

  /** Erases all that was published before the workspace was closed. Whoever asks meanwhile joins in the wait. */
  sweep(workspace: string): Promise<void> {
    const sweep = this.sweeps.get(workspace) ?? this.run(workspace).finally(() => this.sweeps.delete(workspace));
    this.sweeps.set(workspace, sweep);
    return sweep;
  }

  async erase(workspace: string, eventId: string): Promise<void> {
    await this.eraser.erase(eventId, serviceOrigin(workspace), (state) => erasePayload(state, 'workspace_closed'));
  }

  /** The history index finds the events, and a mark keeps the place through a crash. */
  private async run(workspace: string): Promise<void> {
    const { views, behind } = await this.lists.caughtUp();
    if (behind) throw new ViewsUnavailable('The history has not caught up with the log.');
    const mark = `closing-${encodeURIComponent(workspace)}`;
    const range = { after: await this.log.readMark(mark), upTo: (await views.checkpoint()).position };
    const found: Position[] = [];
    const eraseFound = async (upTo: Position) => {
      await inGroups(found.splice(0), (position) => this.eraseAt(workspace, position));
      await this.log.saveMark(mark, upTo);
    };
    for await (const entries of walkLane(views, laneOf(workspace, 'all'), range)) {
      this.chores.signal.throwIfAborted();
      for (const { type, position } of entries) {
        if (type === 'EventPublished' && found.push(position) === PAYLOADS_PER_MARK) await eraseFound(position);
      }
    }
    await eraseFound(range.upTo);
  }

  private async eraseAt(workspace: string, position: Position): Promise<void> {
    const event = (await this.log.readAt(position)) as Stored<PublicationEvent> | undefined;
    // The log has the last word on whose event it is.
    if (event?.type === 'EventPublished' && event.meta.workspace === workspace) {
      await this.erase(workspace, event.data.event_id);
    }
  }
}

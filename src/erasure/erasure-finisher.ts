import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { pause } from '../basics/pause.js';
import { EventLog, type Stored } from '../log/event-log.js';
import type { PublicationEvent } from '../publications/publication-events.js';
import type { WorkspaceEvent } from '../workspaces/workspace-events.js';
import { Workspaces } from '../workspaces/workspaces.js';
import { Chores } from './chores.js';
import { Eraser, inGroups } from './eraser.js';
import { WorkspaceSweeper } from './workspace-sweeper.js';

const MARK = 'erasure';
const MARK_EVERY_MS = 2000;
/** Few and large batches cost the deliveries least. */
const GATHER_MS = 50;
const SMALL_BATCH = 500;

/**
 * Follows the feed and completes whatever erasure the log shows to have begun, on any instance and before any crash:
 * bytes that are still there, a closed workspace's payloads, and an event that slipped in as its workspace closed.
 */
@Injectable()
export class ErasureFinisher implements OnApplicationBootstrap {
  /** Each workspace is looked up once. From then on the feed tells. */
  private readonly closed = new LRUCache<string, boolean>({ max: 100_000 });

  constructor(
    private readonly log: EventLog,
    private readonly workspaces: Workspaces,
    private readonly eraser: Eraser,
    private readonly sweeper: WorkspaceSweeper,
    private readonly chores: Chores,
  ) {}

  onApplicationBootstrap(): void {
    this.chores.repeat('finishing erasures', () => this.follow(this.chores.signal));
  }

  private async follow(signal: AbortSignal): Promise<void> {
    // The mark may be another instance's, and lie beyond a closing that this one has not seen.
    this.closed.clear();
    let markedAt = performance.now();
    for await (const events of this.log.follow(await this.log.readMark(MARK), signal)) {
      await this.finish(events as Stored<PublicationEvent | WorkspaceEvent>[]);
      const last = events.at(-1);
      if (last && performance.now() - markedAt >= MARK_EVERY_MS) {
        await this.log.saveMark(MARK, last.position);
        markedAt = performance.now();
      }
      if (events.length < SMALL_BATCH) await pause(GATHER_MS, signal);
    }
  }

  private async finish(events: readonly Stored<PublicationEvent | WorkspaceEvent>[]): Promise<void> {
    const erased: string[] = [];
    const closing: string[] = [];
    const doubtful: [workspace: string, eventId: string][] = [];
    for (const { type, data, meta } of events) {
      const workspace = meta.workspace ?? '';
      if (type === 'EventPublished' && this.closed.get(workspace) !== false) doubtful.push([workspace, data.event_id]);
      if (type === 'PayloadErased') erased.push(data.event_id);
      if (type === 'WorkspaceClosed') {
        this.closed.set(workspace, true);
        closing.push(workspace);
      }
    }
    await inGroups(erased, (eventId) => this.eraser.removeBytes(eventId));
    await inGroups(doubtful, async ([workspace, eventId]) => {
      const closed = this.closed.get(workspace) ?? (await this.workspaces.get(workspace)).closed;
      this.closed.set(workspace, closed);
      if (closed) await this.sweeper.erase(workspace, eventId);
    });
    for (const workspace of closing) await this.sweeper.sweep(workspace);
  }
}

import { Inject, Injectable } from '@nestjs/common';
import { Refusal } from '../basics/refusal.js';
import { Backlog } from '../dispatch/backlog.js';
import { SETTINGS, type Settings } from '../settings/settings.js';

const MOST_UNSYNCED_BYTES = 64 * 1024 * 1024;
/** What an event costs in memory beside its payload, while it waits for the log. */
const OVERHEAD_BYTES = 8 * 1024;

/** Turns publishers away while the log or the deliveries cannot keep up, before memory runs out. */
@Injectable()
export class Intake {
  private unsynced = 0;

  constructor(
    private readonly backlog: Backlog,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  refusal(workspace: string): Refusal | undefined {
    const limit = this.settings.MAX_BACKLOG;
    // Half, so that one workspace cannot close the door to the others.
    if (this.backlog.pendingIn(workspace) >= limit / 2) {
      const detail = 'Too many deliveries of this workspace are waiting. Send the event again later.';
      return new Refusal(429, 'backlog_full', detail, { retry_after: 10 });
    }
    if (this.backlog.pending.size < limit && this.unsynced < MOST_UNSYNCED_BYTES) return undefined;
    return new Refusal(503, 'overloaded', 'The service cannot keep up. Send the event again later.', {
      retry_after: 1,
    });
  }

  enter(payloadBytes: number): void {
    this.unsynced += payloadBytes + OVERHEAD_BYTES;
  }

  leave(payloadBytes: number): void {
    this.unsynced -= payloadBytes + OVERHEAD_BYTES;
  }
}

import { Inject, Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { EventLog, type Position, START, type Stored } from '../log/event-log.js';
import { serviceOrigin } from '../log/origin.js';
import type { PublicationEvent } from '../publications/publication-events.js';
import { SETTINGS, type Settings } from '../settings/settings.js';
import { Chores } from './chores.js';
import { Eraser, inGroups } from './eraser.js';
import { expirePayload } from './erasure-decisions.js';

const MARK = 'retention';
const DAY_MS = 86_400_000;
const MOST_WAITING = 100_000;
const LOOKS_PER_ROUND = 100;

interface Payload {
  eventId: string;
  workspace: string | null;
  /** A feed that resumes after this position shows it again. */
  after: Position;
}

/** Trails the log by RETENTION_DAYS and erases the payloads that it passes. */
@Injectable()
export class Retention implements OnApplicationBootstrap {
  private readonly keepMs: number;
  private position = START;
  /** When the payload that stopped the last walk comes due. */
  private dueAt = 0;
  /** Passed, but not to be erased yet. They hold the mark back, and not the payloads behind them. */
  private readonly waiting = new Map<string, Payload>();

  constructor(
    private readonly log: EventLog,
    private readonly eraser: Eraser,
    private readonly chores: Chores,
    @Inject(SETTINGS) settings: Settings,
  ) {
    this.keepMs = (settings.RETENTION_DAYS ?? Infinity) * DAY_MS;
  }

  onApplicationBootstrap(): void {
    if (this.keepMs < Infinity) this.chores.repeat('retention', () => this.round());
  }

  private async round(): Promise<void> {
    if (this.waiting.size === 0 && Date.now() < this.dueAt) return;
    // Another instance may have got further.
    let marked = await this.log.readMark(MARK);
    this.position = Math.max(this.position, marked);
    const mark = async () => {
      let done = this.position;
      for (const { after } of this.waiting.values()) done = Math.min(done, after);
      if (done > marked) await this.log.saveMark(MARK, (marked = done));
    };
    await this.expire([...this.waiting.values()].slice(0, LOOKS_PER_ROUND));
    for await (const events of this.log.replay(this.position)) {
      if (this.chores.signal.aborted || this.waiting.size >= MOST_WAITING) break;
      if (!(await this.pass(events as Stored<PublicationEvent>[]))) break;
      await mark();
    }
    await mark();
  }

  /** False if it stopped at a payload that is not due. */
  private async pass(events: readonly Stored<PublicationEvent>[]): Promise<boolean> {
    const now = Date.now();
    const due: Payload[] = [];
    let after = this.position;
    for (const { type, data, meta, position } of events) {
      if (type === 'EventPublished') {
        // An event from a clock that was far ahead must not keep all later ones alive.
        if (meta.at + this.keepMs > now && meta.at < now + DAY_MS) {
          this.dueAt = meta.at + this.keepMs;
          break;
        }
        due.push({ eventId: data.event_id, workspace: meta.workspace, after });
      }
      after = position;
    }
    await this.expire(due);
    this.position = after;
    return after === events.at(-1)?.position;
  }

  private expire(payloads: readonly Payload[]): Promise<void> {
    return inGroups(payloads, async (payload) => {
      const { eventId, workspace } = payload;
      const gone = await this.eraser.erase(eventId, serviceOrigin(workspace), (state, now) =>
        expirePayload(state, this.keepMs, now),
      );
      // One that stays goes to the back, so that all get their turn.
      this.waiting.delete(eventId);
      if (!gone) this.waiting.set(eventId, payload);
    });
  }
}

import { Inject, Injectable } from '@nestjs/common';
import Denque from 'denque';
import { Refusal } from '../basics/refusal.js';
import { Backlog } from '../dispatch/backlog.js';
import { SETTINGS, type Settings } from '../settings/settings.js';

/** What an event costs beside its payload, until it is in the log. */
const OVERHEAD_BYTES = 8 * 1024;
/**
 * Few enough for the log to write well within its deadline, so that an overload leaves no outcome unknown, and for
 * senders to be free, so that claims ride along instead of costing an append each.
 */
const MOST_WRITING = 128;
const MOST_WRITING_BYTES = 8 * 1024 * 1024;
const MOST_WAITING_BYTES = 64 * 1024 * 1024;
const MOST_WAIT_MS = 2500;
/**
 * Deliveries begun in one turn of the event loop. A few at a time finish before the garbage collector has to move
 * them, and share a few connections. All at once, they would only wait for the processor in a dearer form.
 */
const DELIVERIES_PER_TURN = 64;

interface Waiting {
  bytes: number;
  deliveries: number;
  since: number;
  resolve: () => void;
  reject: (refusal: Refusal) => void;
}

const overloaded = () =>
  new Refusal(503, 'overloaded', 'The service cannot keep up. Send the event again later.', { retry_after: 1 });

/** Lets events through as fast as the log and the deliveries keep up, and turns the rest away before memory runs out. */
@Injectable()
export class Intake {
  private readonly waiting = new Denque<Waiting>();
  private writing = 0;
  private writingBytes = 0;
  private waitingBytes = 0;
  private begunThisTurn = 0;

  constructor(
    private readonly backlog: Backlog,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  backlogRefusal(workspace: string): Refusal | undefined {
    const limit = this.settings.MAX_BACKLOG;
    // Half, so that one workspace cannot close the door to the others.
    if (this.backlog.pendingIn(workspace) >= limit / 2) {
      const detail = 'Too many deliveries of this workspace are waiting. Send the event again later.';
      return new Refusal(429, 'backlog_full', detail, { retry_after: 10 });
    }
    return this.backlog.pending.size < limit ? undefined : overloaded();
  }

  /** Runs `write` when its turn has come. */
  async admit<T>(payloadBytes: number, deliveries: number, write: () => Promise<T>): Promise<T> {
    const bytes = payloadBytes + OVERHEAD_BYTES;
    if (this.hasRoom() && this.waiting.isEmpty()) this.begin(bytes, deliveries);
    else await this.wait(bytes, deliveries);
    try {
      return await write();
    } finally {
      this.writing--;
      this.writingBytes -= bytes;
      this.advance();
    }
  }

  private hasRoom(): boolean {
    return (
      this.writing < MOST_WRITING && this.writingBytes < MOST_WRITING_BYTES && this.begunThisTurn < DELIVERIES_PER_TURN
    );
  }

  private begin(bytes: number, deliveries: number): void {
    if (this.begunThisTurn === 0) {
      setImmediate(() => {
        this.begunThisTurn = 0;
        this.advance();
      });
    }
    this.writing++;
    this.writingBytes += bytes;
    this.begunThisTurn += Math.max(1, deliveries);
  }

  private wait(bytes: number, deliveries: number): Promise<void> {
    if (this.waitingBytes >= MOST_WAITING_BYTES) throw overloaded();
    this.waitingBytes += bytes;
    const since = performance.now();
    return new Promise((resolve, reject) => this.waiting.push({ bytes, deliveries, since, resolve, reject }));
  }

  /** Every write settles within the log's deadline, so this needs no timer. */
  private advance(): void {
    while (this.hasRoom()) {
      const next = this.waiting.shift();
      if (!next) return;
      this.waitingBytes -= next.bytes;
      if (performance.now() - next.since > MOST_WAIT_MS) {
        next.reject(overloaded());
        continue;
      }
      this.begin(next.bytes, next.deliveries);
      next.resolve();
    }
  }
}

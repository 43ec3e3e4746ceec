import { Inject, Injectable } from '@nestjs/common';
import { FairQueue } from '../basics/fair-queue.js';
import { Refusal } from '../basics/refusal.js';
import { Backlog } from '../dispatch/backlog.js';
import { SETTINGS, type Settings } from '../settings/settings.js';

/** What an event costs beside its payload, until it is in the log. */
const OVERHEAD_BYTES = 8 * 1024;
/**
 * Few enough for the log to write well within its deadline, so that an overload leaves no outcome unknown, for senders
 * to be free, so that claims ride along instead of costing an append each, and for results not to queue behind them.
 */
const MOST_WRITING = { events: 128, deliveries: 200, bytes: 8 * 1024 * 1024 };
/** The last quarter is kept for workspaces that have nothing waiting, so that one cannot close the door to the rest. */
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
  private readonly waiting = new FairQueue<Waiting>();
  private readonly writing = { events: 0, deliveries: 0, bytes: 0 };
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
  async admit<T>(workspace: string, payloadBytes: number, deliveries: number, write: () => Promise<T>): Promise<T> {
    const bytes = payloadBytes + OVERHEAD_BYTES;
    if (this.hasRoom() && this.waiting.length === 0) this.begin(bytes, deliveries);
    else await this.wait(workspace, bytes, deliveries);
    try {
      return await write();
    } finally {
      this.count(-1, bytes, deliveries);
      this.advance();
    }
  }

  private hasRoom(): boolean {
    const { events, deliveries, bytes } = this.writing;
    const room = events < MOST_WRITING.events && deliveries < MOST_WRITING.deliveries && bytes < MOST_WRITING.bytes;
    return room && this.begunThisTurn < DELIVERIES_PER_TURN;
  }

  private count(sign: 1 | -1, bytes: number, deliveries: number): void {
    this.writing.events += sign;
    this.writing.deliveries += sign * deliveries;
    this.writing.bytes += sign * bytes;
  }

  private begin(bytes: number, deliveries: number): void {
    if (this.begunThisTurn === 0) {
      setImmediate(() => {
        this.begunThisTurn = 0;
        this.advance();
      });
    }
    this.count(1, bytes, deliveries);
    this.begunThisTurn += Math.max(1, deliveries);
  }

  private wait(workspace: string, bytes: number, deliveries: number): Promise<void> {
    if (this.waitingBytes >= MOST_WAITING_BYTES * (this.waiting.has(workspace) ? 0.75 : 1)) throw overloaded();
    this.waitingBytes += bytes;
    const since = performance.now();
    return new Promise((resolve, reject) =>
      this.waiting.push(workspace, { bytes, deliveries, since, resolve, reject }),
    );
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

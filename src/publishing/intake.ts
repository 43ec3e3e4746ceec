import { Inject, Injectable } from '@nestjs/common';
import { Counts } from '../basics/counts.js';
import { Refusal } from '../basics/refusal.js';
import { Backlog } from '../dispatch/backlog.js';
import { SETTINGS, type Settings } from '../settings/settings.js';
import { Gate, overloaded } from './gate.js';

/** What an event costs beside its payload, until it is in the log. */
const OVERHEAD_BYTES = 8 * 1024;
const MOST_HELD_BYTES = 64 * 1024 * 1024;
/**
 * Few enough for the log to write well within its deadline, so that an overload leaves no outcome unknown, for senders
 * to be free, so that claims ride along instead of costing an append each, and for results not to queue behind them.
 */
const MOST_WRITING = { events: 128, deliveries: 200, bytes: 8 * 1024 * 1024 };
/**
 * Deliveries begun in one turn of the event loop. A few at a time finish before the garbage collector has to move
 * them, and share a few connections. All at once, they would only wait for the processor in a dearer form.
 */
const DELIVERIES_PER_TURN = 64;
/** An event gives way only for so long, or a log that is slow to answer would get its publisher turned away. */
const SLOW_LANE = { events: 4, mostWaitMs: 1000 };

export interface Incoming {
  workspace: string;
  event: string;
  payloadBytes: number;
  deliveries: number;
  /** Its deliveries would only join long queues. */
  backedUp: boolean;
}

/** Lets events through as fast as the log and the deliveries keep up, and turns the rest away before memory runs out. */
@Injectable()
export class Intake {
  private readonly writing = new Gate(
    ({ events, deliveries, bytes, thisTurn }) =>
      events < MOST_WRITING.events &&
      deliveries < MOST_WRITING.deliveries &&
      bytes < MOST_WRITING.bytes &&
      thisTurn < DELIVERIES_PER_TURN,
  );
  /** What is backed up arrives no later for giving way, and what can go out at once then finds the log free. */
  private readonly slowLane = new Gate(
    ({ events }, waitedMs) => events < SLOW_LANE.events || waitedMs >= SLOW_LANE.mostWaitMs,
  );
  private readonly bytesByFlow = new Counts();
  private freeBytes = MOST_HELD_BYTES;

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
  async admit<T>(incoming: Incoming, write: () => Promise<T>): Promise<T> {
    // Webhooks subscribe by type, so a flood of one type must not hold up the workspace's other webhooks either.
    const flow = `${incoming.event} ${incoming.workspace}`;
    // Three quarters for a flow that is alone, and always something left for the next.
    if (this.bytesByFlow.of(flow) >= 3 * this.freeBytes) throw overloaded();
    const bytes = incoming.payloadBytes + OVERHEAD_BYTES;
    const arrival = { flow, bytes, deliveries: incoming.deliveries, since: performance.now() };
    const inTurn = () => this.writing.pass(arrival, write);
    this.hold(flow, bytes);
    try {
      return await (incoming.backedUp ? this.slowLane.pass(arrival, inTurn) : inTurn());
    } finally {
      this.hold(flow, -bytes);
    }
  }

  private hold(flow: string, bytes: number): void {
    this.freeBytes -= bytes;
    this.bytesByFlow.add(flow, bytes);
  }
}

import { FairQueue } from '../basics/fair-queue.js';
import { Refusal } from '../basics/refusal.js';

const MOST_WAIT_MS = 2500;

/** An event on its way to the log. */
export interface Arrival {
  /** Events of one flow keep their order, and flows take turns. */
  flow: string;
  bytes: number;
  deliveries: number;
  since: number;
}

/** What has passed a gate and is not yet in the log. */
interface Passed {
  events: number;
  deliveries: number;
  bytes: number;
  /** Deliveries that have passed in this turn of the event loop. */
  thisTurn: number;
}

interface Waiting {
  arrival: Arrival;
  resolve: () => void;
  reject: (refusal: Refusal) => void;
}

export const overloaded = () =>
  new Refusal(503, 'overloaded', 'The service cannot keep up. Send the event again later.', { retry_after: 1 });

/** Lets events pass while there is room, and turns away those that have waited too long for it. */
export class Gate {
  private readonly waiting = new FairQueue<Waiting>();
  private readonly passed: Passed = { events: 0, deliveries: 0, bytes: 0, thisTurn: 0 };

  constructor(private readonly hasRoom: (passed: Readonly<Passed>, waitedMs: number) => boolean) {}

  async pass<T>(arrival: Arrival, write: () => Promise<T>): Promise<T> {
    if (this.waiting.length === 0 && this.hasRoom(this.passed, 0)) this.begin(arrival);
    else await new Promise<void>((resolve, reject) => this.waiting.push(arrival.flow, { arrival, resolve, reject }));
    try {
      return await write();
    } finally {
      this.count(-1, arrival);
      this.advance();
    }
  }

  private count(sign: 1 | -1, { bytes, deliveries }: Arrival): void {
    this.passed.events += sign;
    this.passed.deliveries += sign * deliveries;
    this.passed.bytes += sign * bytes;
  }

  private begin(arrival: Arrival): void {
    if (this.passed.thisTurn === 0) {
      setImmediate(() => {
        this.passed.thisTurn = 0;
        this.advance();
      });
    }
    this.count(1, arrival);
    this.passed.thisTurn += Math.max(1, arrival.deliveries);
  }

  /** Every write settles within the log's deadline, so this needs no timer. */
  private advance(): void {
    for (let next = this.waiting.peek(); next; next = this.waiting.peek()) {
      const waitedMs = performance.now() - next.arrival.since;
      if (!this.hasRoom(this.passed, waitedMs)) return;
      this.waiting.shift();
      if (waitedMs > MOST_WAIT_MS) {
        next.reject(overloaded());
        continue;
      }
      this.begin(next.arrival);
      next.resolve();
    }
  }
}

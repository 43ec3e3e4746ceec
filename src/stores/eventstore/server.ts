import { setTimeout as sleep } from 'node:timers/promises';
import { LogUnavailable } from '../../log/event-log.js';
import { within } from '../../basics/within.js';
import { Address } from './address.js';
import { Connection, type Visit } from './connection.js';
import { Refused } from './failure.js';
import { askForPlainReplies } from './plain-replies.js';
import type { Proposed, Query, Recorded, Target } from './wire.js';

export const DEADLINE_MS = 3000;
const RETRY_MS = 100;

/** Any read that the leader answers at once. */
const PROBE: Query = { stream: { name: { text: 'linkharbor.probe' }, revision: 0 }, count: 1 };

/** The server or cluster as a whole: calls have deadlines, and outlast a lost connection or a change of leader. */
export class Server {
  private readonly address: Address;
  private connection?: Connection;
  private closed = false;
  /** Whether the last call used up its time. Until one succeeds, calls then fail at the first fault. */
  private down = false;

  constructor(
    url: string,
    private readonly ordered: boolean,
  ) {
    askForPlainReplies();
    this.address = new Address(url);
  }

  /** A repeat carries the same event ids, by which the server knows an append that it has already written. */
  append(target: Target, events: Proposed[]): Promise<void> {
    return this.persist((connection) => connection.append(target, events));
  }

  read(query: Query): Promise<Recorded[]> {
    return this.persist(async (connection) => {
      const events: Recorded[] = [];
      await connection.read(query, (event) => events.push(event) > 0);
      return events;
    });
  }

  /** A read that may rightly be silent for long. It lasts as long as the server answers other calls. */
  async scan(query: Query, visit: Visit, signal?: AbortSignal): Promise<void> {
    const connection = this.connect();
    let seen = connection.replies;
    const watchdog = setInterval(() => {
      const quiet = connection.replies === seen;
      seen = connection.replies;
      if (quiet) this.timed(connection, DEADLINE_MS, connection.read(PROBE, Boolean)).catch(() => undefined);
    }, 1000);
    await connection.read(query, visit, signal).finally(() => clearInterval(watchdog));
  }

  close(): void {
    this.closed = true;
    this.connection?.fail(new Refused('The log is closed'));
  }

  private connect(): Connection {
    if (this.closed) throw new Refused('The log is closed');
    if (!this.connection || this.connection.failure) {
      this.connection = new Connection(this.address, this.ordered, this.connection?.leader);
    }
    return this.connection;
  }

  private async persist<T>(call: (connection: Connection) => Promise<T>): Promise<T> {
    const deadline = performance.now() + DEADLINE_MS;
    for (;;) {
      const connection = this.connect();
      try {
        const result = await this.timed(connection, deadline - performance.now(), call(connection));
        this.down = false;
        return result;
      } catch (error) {
        if (!(error instanceof LogUnavailable) || error instanceof Refused) throw error;
        const late = deadline - performance.now() < 5 * RETRY_MS;
        this.down ||= late;
        if (late || (this.down && !connection.leader)) throw error;
        await sleep(RETRY_MS);
      }
    }
  }

  private timed<T>(connection: Connection, ms: number, work: Promise<T>): Promise<T> {
    const { replies } = connection;
    // Node keeps a list for each distinct delay.
    return within(Math.ceil(ms / 50) * 50, work, () => {
      const failure = new LogUnavailable(`EventStoreDB at ${this.address.hosts} did not answer in time`);
      // A frozen node keeps its connections open, while the others may have a new leader by now.
      if (connection.replies === replies) connection.fail(failure);
      return failure;
    });
  }
}

import { LogUnavailable, type Position, RevisionConflict, START, type Stored } from '../../log/event-log.js';
import { pause } from '../../basics/pause.js';
import { BATCH_SIZE, RETRY_MS, type Tail } from '../tail.js';
import { within } from '../../basics/within.js';
import { NoSuchPosition } from './failure.js';
import type { Namespace } from './namespace.js';
import { DEADLINE_MS, type Server } from './server.js';
import type { Query, Recorded } from './wire.js';

/** The feed has no event after `head` in the server's log up to `end`. */
interface Extent {
  head: Position;
  end: Position;
}

const at = (position: Position): Query['all'] =>
  position === START ? { start: {} } : { place: { commit: position, prepare: position } };

/** One log's events within `$all`, where any number of other people's events may lie between them. */
export class Feed {
  private origin?: Position;
  private known?: Extent;
  private everFound = false;
  private searching?: Promise<void>;
  private beginning?: Promise<void>;

  constructor(
    private readonly server: Server,
    private readonly names: Namespace,
  ) {}

  /** A note goes before the log's first event, so that nobody searches the part of `$all` that is older. */
  begin(): Promise<void> {
    return (this.beginning ??= this.server
      .append({ stream: this.names.bookkeeping('origin'), absent: {} }, [this.names.note()])
      .catch((error: unknown) => {
        if (error instanceof RevisionConflict) return;
        this.beginning = undefined;
        throw error;
      }));
  }

  async head(): Promise<Position> {
    return (await this.extent()).head;
  }

  async readAt(position: Position): Promise<Stored | undefined> {
    const event = position < 0 ? undefined : await this.recordFrom(position);
    return event?.position.toNumber() === position && this.names.inFeed(event) ? this.names.decode(event) : undefined;
  }

  async *replay(after: Position): AsyncGenerator<Stored[]> {
    const head = await this.head();
    if (after >= head) return;
    let next: Promise<Stored[]> | undefined = this.page(await this.startFor(after), after, head);
    while (next) {
      const page: Stored[] = await next;
      const last = page.at(-1)?.position;
      if (last === undefined) throw new LogUnavailable('EventStoreDB no longer holds the end of the log');
      // The server reads on while the caller works. A failure is met at the `await` above, or never.
      next = last < head ? this.page(last, last, head) : undefined;
      next?.catch(() => undefined);
      yield page;
    }
  }

  /** Each subscription starts at the end. The tail's readers fetch by themselves what they missed in between. */
  async watch(tail: Tail, signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      await this.subscribe(tail, signal).catch(() => undefined);
      await pause(RETRY_MS, signal);
    }
  }

  private async subscribe(tail: Tail, signal: AbortSignal): Promise<void> {
    const { head, end } = await this.extent();
    if (signal.aborted) return;
    tail.begin(head);
    const arrived: Stored[] = [];
    const flush = () => signal.aborted || tail.push(arrived.splice(0));
    const visit = (record: Recorded) => {
      const event = this.names.decode(record);
      if (event && arrived.push(event) === 1) setImmediate(flush);
      return true;
    };
    await this.server.scan({ all: at(end), subscribe: {}, filter: this.names.feedFilter }, visit, signal);
  }

  private async page(from: Position, after: Position, head: Position): Promise<Stored[]> {
    const page: Stored[] = [];
    let last = from;
    const visit = (record: Recorded) => {
      last = record.position.toNumber();
      const event = last > after ? this.names.decode(record) : undefined;
      if (event) page.push(event);
      return last < head;
    };
    // A read may hold nothing after `after`, when it had to start further back.
    for (let start; page.length === 0 && start !== last;) {
      start = last;
      await this.server.scan({ all: at(start), count: BATCH_SIZE, filter: this.names.feedFilter }, visit);
    }
    return page;
  }

  /** The server reads only from where a record begins. Callers name an event, or the position just before one. */
  private async startFor(after: Position): Promise<Position> {
    const origin = (await this.findOrigin()) ?? START;
    if (after <= origin) return origin;
    for (const position of [after, after + 1]) if (await this.recordFrom(position)) return position;
    return origin;
  }

  private async recordFrom(position: Position): Promise<Recorded | undefined> {
    try {
      return (await this.server.read({ all: at(position), count: 1 }))[0];
    } catch (error) {
      if (error instanceof NoSuchPosition) return undefined;
      throw error;
    }
  }

  private async findOrigin(): Promise<Position | undefined> {
    const query = { stream: { name: this.names.bookkeeping('origin'), revision: 0 }, count: 1 };
    return (this.origin ??= (await this.server.read(query))[0]?.position.toNumber());
  }

  private async extent(): Promise<Extent> {
    const [last] = await this.server.read({ all: { end: {} }, backwards: true, count: 1 }).catch((error: unknown) => {
      // The server may come back with an older copy of its data.
      this.known = this.origin = this.beginning = undefined;
      throw error;
    });
    const end = last?.position.toNumber() ?? START;
    if (last && this.names.inFeed(last)) this.known = { head: end, end };
    const late = () => new LogUnavailable('EventStoreDB is still searching for the last event of this log');
    // A process cannot start without its first answer, so that search lasts as long as the server responds.
    const extent = await (this.everFound ? within(DEADLINE_MS, this.extentUpTo(end), late) : this.extentUpTo(end));
    this.everFound = true;
    return extent;
  }

  /** A search outlives the call that began it, so that even a long one ends. */
  private async extentUpTo(end: Position): Promise<Extent> {
    while (!this.known || this.known.end < end) {
      await (this.searching ??= this.search(end).finally(() => (this.searching = undefined)));
    }
    return this.known;
  }

  /** Looks only at what has been written since the last search. */
  private async search(end: Position): Promise<void> {
    const origin = await this.findOrigin();
    const since = this.known ?? { head: START, end: origin ?? end };
    const changed = origin !== undefined && (await this.first({ all: at(since.end) }, since.end)) !== undefined;
    const head = (changed ? await this.first({ all: { end: {} }, backwards: true }, START) : undefined) ?? since.head;
    this.known = { head, end: Math.max(head, end) };
  }

  private async first(query: Query, after: Position): Promise<Position | undefined> {
    let found: Position | undefined;
    await this.server.scan({ ...query, count: query.backwards ? 1 : 2, filter: this.names.feedFilter }, (event) => {
      if (event.position.toNumber() > after) found = event.position.toNumber();
      return found === undefined;
    });
    return found;
  }
}

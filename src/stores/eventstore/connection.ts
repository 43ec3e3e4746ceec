import { randomUUID } from 'node:crypto';
import { LogUnavailable, RevisionConflict } from '../../log/event-log.js';
import type { Address, Route } from './address.js';
import { accessDenied, type CallError, explain, leaderNamedBy, NoSuchPosition, Refused } from './failure.js';
import {
  type AppendReply,
  type AppendRequest,
  BATCH_APPEND,
  type Proposed,
  type Query,
  READ,
  type Recorded,
  type Target,
} from './wire.js';

/** grpc-js writes one message per call and turn of the event loop, so appends are spread over several calls. */
const MAX_LANES = 32;

/** Gets each event of a read, and returns false to end it. */
export type Visit = (event: Recorded) => boolean;

interface Lane {
  writableLength: number;
  write(request: AppendRequest): unknown;
}

interface Pending {
  stream: string;
  resolve(): void;
  reject(error: Error): void;
}

/** One connection to the leader. Its first fault fails all its calls and closes it for good. */
export class Connection {
  failure?: LogUnavailable;
  /** Where to connect next, if the node said that another leads. */
  leader?: string;
  /** Counts replies, to tell a slow server from a silent one. */
  replies = 0;
  private readonly route: Promise<Route>;
  private readonly lanes: Lane[] = [];
  private readonly appends = new Map<string, Pending>();
  private readonly calls = new Set<(failure: Error) => void>();
  private turn = 0;

  constructor(
    private readonly address: Address,
    /** The server takes the appends of one call in the order in which they were sent. */
    private readonly ordered: boolean,
    leader?: string,
  ) {
    this.route = address.route(leader);
    this.route.catch((error: unknown) => this.lose(error as Error));
  }

  async append(target: Target, events: Proposed[]): Promise<void> {
    const route = await this.route;
    if (this.failure) throw this.failure;
    const id = randomUUID();
    return new Promise((resolve, reject) => {
      this.appends.set(id, { stream: target.stream.text, resolve, reject });
      this.lane(route).write({ id: { text: id }, target, events, whole: true });
    });
  }

  async read(query: Query, visit: Visit, signal?: AbortSignal): Promise<void> {
    const { grpc, callArguments } = await this.route;
    if (this.failure) throw this.failure;
    if (signal?.aborted) return;
    const call = grpc.makeServerStreamRequest(...READ, query, ...callArguments());
    return new Promise((resolve, reject) => {
      const stop = () => end();
      const end = (error?: Error) => {
        if (!this.calls.delete(end)) return;
        signal?.removeEventListener('abort', stop);
        call.cancel();
        if (error) reject(error);
        else resolve();
      };
      this.calls.add(end);
      signal?.addEventListener('abort', stop);
      call.on('data', ({ found }: ReturnType<(typeof READ)[2]>) => {
        this.replies++;
        try {
          if (found?.event && this.calls.has(end) && !visit(found.event)) end();
        } catch (error) {
          end(error as Error);
        }
      });
      call.on('end', stop).on('error', (error: CallError) => {
        if (query.all?.place && /invalid.?position/i.test(error.message)) end(new NoSuchPosition());
        else if (this.calls.has(end)) this.lose(error);
      });
    });
  }

  fail(failure: LogUnavailable, leader?: string): void {
    if (this.failure) return;
    this.failure = failure;
    this.leader = leader;
    for (const append of this.appends.values()) append.reject(failure);
    this.appends.clear();
    for (const end of this.calls) end(failure);
    this.route.then(({ grpc }) => grpc.close()).catch(() => undefined);
  }

  private lose(error: CallError): void {
    this.fail(explain(error, this.address.hosts), leaderNamedBy(error));
  }

  private lane({ grpc, callArguments }: Route): Lane {
    const most = this.ordered ? 1 : MAX_LANES;
    const open =
      this.lanes.length < most ? this.lanes.find((lane) => lane.writableLength === 0) : this.lanes[this.turn++ % most];
    if (open) return open;
    const lane = grpc.makeBidiStreamRequest(...BATCH_APPEND, ...callArguments());
    lane.on('data', (reply: AppendReply) => this.settle(reply));
    lane.on('error', (error) => this.lose(error));
    lane.on('end', () => this.lose(new Error('The server ended the call')));
    this.calls.add(() => lane.cancel());
    this.lanes.push(lane);
    return lane;
  }

  private settle({ id, refusal, success }: AppendReply): void {
    this.replies++;
    const append = id && this.appends.get(id.text);
    if (!append) return;
    this.appends.delete(id.text);
    const reason = refusal?.detail?.type.split('.').at(-1) ?? '';
    const message = `EventStoreDB did not append to ${append.stream}: ${refusal?.message || reason}`;
    if (success) append.resolve();
    else if (reason === 'WrongExpectedVersion') append.reject(new RevisionConflict(message));
    else if (reason === 'AccessDenied') append.reject(accessDenied(this.address.hosts));
    else if (/^(Maximum|BadRequest|StreamDeleted)/.test(reason)) append.reject(new Refused(message));
    else append.reject(new LogUnavailable(message));
  }
}

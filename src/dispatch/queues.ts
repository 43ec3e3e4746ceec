import Denque from 'denque';
import { Counts } from '../basics/counts.js';
import { sharedText } from '../basics/shared-text.js';
import type { Job } from './job.js';

/** A request with a large payload counts as several senders, which bounds the memory of requests under way. */
const BYTES_PER_SENDER = 32 * 1024;
/** Timers are late by a millisecond or so, which a high rate limit has to make up for. */
const RATE_SLACK_MS = 4;
/** Per queue and sweep, so that a large backlog does not swamp the log as it expires. */
const MOST_EXPIRIES = 250;
/** The intake slows down for a long queue. That holds a quick receiver's there, and only a slow one's gets very long. */
const LONG = 1000;
const VERY_LONG = 2 * LONG;

interface Queue {
  webhookId: string;
  workspace: string;
  urgent: Job[];
  waiting: Denque<Job>;
  requests: number;
  load: number;
  /** Per second. Unknown until the webhook has been looked up, and meanwhile one request goes at a time. */
  rate: number | null | undefined;
  lastStart: number;
  timer: NodeJS.Timeout | undefined;
  answeredAt: number;
}

export interface QueueOptions {
  senders: number;
  perWebhook: number;
  turnTimeoutMs: number;
  now: () => number;
  start: (job: Job) => void;
  expire: (job: Job) => void;
}

/**
 * One queue for each webhook, and the senders that they share. A workspace may hold as many senders as are still
 * free, and a webhook as many as its workspace could still take, so those that hang leave room for those that work.
 */
export class Queues {
  private readonly queues = new Map<string, Queue>();
  private readonly workspaceLoads = new Counts();
  /** Queues that found no sender at all, in the order of their next turn. */
  private readonly starved = new Set<Queue>();
  private free: number;
  private closed = false;

  constructor(private readonly options: QueueOptions) {
    this.free = options.senders;
  }

  /** Takes a sender for a job if it would have its turn at once. The caller then starts it, and releases it. */
  reserve(job: Job, rate: number | null): boolean {
    const queue = this.queueOf(job);
    queue.rate = rate;
    if (next(queue) || !this.mayStart(queue)) return false;
    this.take(queue, job);
    return true;
  }

  add(job: Job): void {
    const queue = this.queueOf(job);
    job.queuedAt = this.options.now();
    // The job's own copy may be cut from a request's URL, and would keep all of that.
    job.workspace = sharedText(job.workspace);
    if (job.urgent) queue.urgent.push(job);
    else queue.waiting.push(job);
    this.pump(queue);
  }

  isLong(webhookId: string): boolean {
    return this.lengthOf(webhookId) >= LONG;
  }

  isVeryLong(webhookId: string): boolean {
    return this.lengthOf(webhookId) >= VERY_LONG;
  }

  setRate(job: Job, rate: number | null): void {
    const queue = this.queueOf(job);
    if (queue.rate === rate) return;
    queue.rate = rate;
    this.pump(queue);
  }

  release(job: Job, answered: boolean): void {
    const queue = this.queueOf(job);
    this.account(queue, job, -1);
    if (answered) queue.answeredAt = this.options.now();
    for (const other of this.starved) {
      if (this.free <= 0) break;
      this.starved.delete(other);
      this.pump(other);
    }
    this.pump(queue);
  }

  /** Expires jobs that have had no turn, and forgets idle queues. */
  sweep(): void {
    const overdue = this.options.now() - this.options.turnTimeoutMs;
    for (const queue of this.queues.values()) {
      this.pump(queue);
      // Waiting behind an endpoint that answers, or for a rate limit, is no failure.
      if (!queue.rate && queue.answeredAt <= overdue) this.expire(queue, overdue);
      if (queue.requests === 0 && !next(queue) && rateWait(queue) <= 0) this.queues.delete(queue.webhookId);
    }
  }

  /** Starts nothing more. */
  close(): void {
    this.closed = true;
    for (const queue of this.queues.values()) clearTimeout(queue.timer);
  }

  private lengthOf(webhookId: string): number {
    return this.queues.get(webhookId)?.waiting.length ?? 0;
  }

  private expire(queue: Queue, overdue: number): void {
    for (let left = MOST_EXPIRIES, job = next(queue); left > 0 && job && job.queuedAt <= overdue; left--) {
      job.stage = 'started';
      this.options.expire(job);
      job = next(queue);
    }
  }

  private pump(queue: Queue): void {
    for (let job = next(queue); job; job = next(queue)) {
      if (!this.mayStart(queue)) {
        this.wakeLater(queue);
        return;
      }
      this.take(queue, job);
      this.options.start(job);
    }
  }

  private wakeLater(queue: Queue): void {
    const wait = rateWait(queue);
    if (this.closed) return;
    if (wait > 0) {
      queue.timer ??= setTimeout(() => {
        queue.timer = undefined;
        this.pump(queue);
      }, wait);
    } else if (queue.requests === 0) this.starved.add(queue);
  }

  private mayStart(queue: Queue): boolean {
    if (this.closed || this.free <= 0 || rateWait(queue) > 0) return false;
    if (queue.requests === 0) return true;
    const headroom = this.free - this.workspaceLoads.of(queue.workspace);
    return queue.rate !== undefined && queue.requests < this.options.perWebhook && queue.load < headroom;
  }

  private take(queue: Queue, job: Job): void {
    job.stage = 'started';
    const now = performance.now();
    queue.lastStart = queue.rate ? Math.max(queue.lastStart + 1000 / queue.rate, now - RATE_SLACK_MS) : now;
    this.account(queue, job, 1);
  }

  private account(queue: Queue, job: Job, sign: 1 | -1): void {
    const load = sign * (1 + Math.floor(job.payloadBytes / BYTES_PER_SENDER));
    queue.requests += sign;
    queue.load += load;
    this.free -= load;
    this.workspaceLoads.add(queue.workspace, load);
  }

  private queueOf({ webhookId, workspace }: Job): Queue {
    let queue = this.queues.get(webhookId);
    if (queue) return queue;
    queue = {
      webhookId,
      workspace,
      urgent: [],
      waiting: new Denque(),
      requests: 0,
      load: 0,
      rate: undefined,
      lastStart: -Infinity,
      timer: undefined,
      answeredAt: -Infinity,
    };
    this.queues.set(webhookId, queue);
    return queue;
  }
}

/** The job whose turn is next. Jobs leave a queue by changing their stage. */
function next({ urgent, waiting }: Queue): Job | undefined {
  while (urgent[0] && urgent[0].stage !== 'waiting') urgent.shift();
  while (!waiting.isEmpty() && waiting.peekFront()?.stage !== 'waiting') waiting.shift();
  return urgent[0] ?? waiting.peekFront();
}

const rateWait = ({ rate, lastStart }: Queue) => (rate ? lastStart + 1000 / rate - performance.now() : 0);

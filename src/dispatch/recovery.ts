import { type BeforeApplicationShutdown, Inject, Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { CommandBus } from '@nestjs/cqrs';
import { Logger } from '../basics/logger.js';
import { EventLog, LogUnavailable, type Position, START, type Stored } from '../log/event-log.js';
import { LogProbe } from '../log/log-probe.js';
import type { PublicationEvent } from '../publications/publication-events.js';
import { SETTINGS, type Settings } from '../settings/settings.js';
import { Backlog, type Unfinished } from './backlog.js';
import { Dispatcher } from './dispatcher.js';
import { newJob } from './job.js';
import { RetryOnSchedule } from './retry-on-schedule.js';
import { TICK_MS } from './working-clock.js';

const MARK = 'dispatcher';
const TICKS_PER_MARK = 8;
const MOST_RETRIES_AT_ONCE = 250;
/** A large backlog is looked through over several ticks, so that no request waits for that. */
const CHECKS_PER_TICK = 10_000;

/**
 * Follows the feed and sees to it that every delivery gets a result: those that a crash left behind, those of an
 * instance that has stopped making progress, and automatic retries that have come due.
 */
@Injectable()
export class Recovery implements OnApplicationBootstrap, BeforeApplicationShutdown {
  private readonly stop = new AbortController();
  private readonly retrying = new Set<string>();
  /** A live instance has its result within one response time, so three of them mean that it is gone. */
  private readonly takeoverMs: number;
  private caughtUp = false;
  private savedMark: Position = START;
  private unchecked: MapIterator<Unfinished> | undefined;
  private ticks = 0;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly log: EventLog,
    private readonly probe: LogProbe,
    private readonly backlog: Backlog,
    private readonly dispatcher: Dispatcher,
    private readonly commands: CommandBus,
    private readonly logger: Logger,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {
    this.takeoverMs = 3 * settings.RESPONSE_TIMEOUT_MS;
  }

  async onApplicationBootstrap(): Promise<void> {
    this.backlog.position = this.savedMark = await this.log.readMark(MARK);
    const head = await this.log.head();
    this.caughtUp = this.savedMark >= head;
    // Nothing is caught here on purpose: a service that cannot follow its log must not go on accepting events.
    void this.follow(head);
    this.timer = setInterval(() => this.tick(), TICK_MS);
  }

  async beforeApplicationShutdown(): Promise<void> {
    clearInterval(this.timer);
    await this.dispatcher.stop();
    this.stop.abort();
    await this.saveMark();
  }

  private async follow(headAtStart: Position): Promise<void> {
    for await (const events of this.log.follow(this.backlog.position, this.stop.signal)) {
      const now = this.dispatcher.clock.now();
      for (const event of events) {
        this.backlog.apply(event, now);
        this.tellDispatcher(event as Stored<PublicationEvent>);
        if (!this.caughtUp && event.position >= headAtStart) this.resume(now);
      }
    }
  }

  private tellDispatcher({ type, data }: Stored<PublicationEvent>): void {
    if (type === 'DeliveryAttempted') this.dispatcher.noticed(data.delivery_id, data.claim);
    if (type === 'DeliverySucceeded' || type === 'DeliveryFailed') this.dispatcher.noticed(data.delivery_id, 'result');
  }

  /** What was waiting before this start goes out now. On a shared log, a claim may be a live instance's. */
  private resume(now: number): void {
    this.caughtUp = true;
    for (const delivery of this.backlog.pending.values()) {
      if (delivery.claims === 0 || !this.log.shared) this.adopt(delivery, now);
      else delivery.seenAt = now - Math.max(0, Date.now() - delivery.at);
    }
    const { size } = this.backlog.pending;
    if (size > 0) this.logger.info({ deliveries: size }, 'resuming unfinished deliveries');
  }

  private tick(): void {
    this.dispatcher.tick(this.probe.up);
    if (!this.caughtUp || !this.probe.up) return;
    if (++this.ticks % TICKS_PER_MARK === 0) void this.saveMark();
    if (!this.settings.SENDING) return;
    this.takeOver(this.dispatcher.clock.now());
    const wall = Date.now();
    for (const failed of this.backlog.scheduled.values()) {
      if (this.retrying.size >= MOST_RETRIES_AT_ONCE) break;
      if ((failed.retryAt ?? wall) <= wall && !this.retrying.has(failed.id)) void this.retry(failed);
    }
  }

  private takeOver(now: number): void {
    this.unchecked ??= this.backlog.pending.values();
    let left = CHECKS_PER_TICK;
    for (const delivery of this.unchecked) {
      if (now - delivery.seenAt >= this.takeoverMs) this.adopt(delivery, now);
      if (--left === 0) return;
    }
    this.unchecked = undefined;
  }

  private adopt(delivery: Unfinished, now: number): void {
    const { id, workspace, webhookId, payloadBytes, claims } = delivery;
    delivery.seenAt = now;
    this.dispatcher.enqueue(newJob(id, workspace, webhookId, payloadBytes, { claimsSeen: claims }));
  }

  private async retry(failed: Unfinished): Promise<void> {
    this.retrying.add(failed.id);
    try {
      await this.commands.execute(new RetryOnSchedule(failed));
      // It is listed until the feed shows that, and must not take the turn of those behind it meanwhile.
      failed.retryAt = Infinity;
    } catch (error) {
      this.report(error);
    }
    this.retrying.delete(failed.id);
  }

  private async saveMark(): Promise<void> {
    const position = this.backlog.finishedUpTo;
    if (position === this.savedMark) return;
    try {
      await this.log.saveMark(MARK, position);
      this.savedMark = position;
    } catch (error) {
      this.report(error);
    }
  }

  /** Whatever failed is tried again at a later tick. */
  private report(error: unknown): void {
    if (!(error instanceof LogUnavailable)) this.logger.error({ err: error }, 'recovery failed');
  }
}

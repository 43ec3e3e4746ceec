import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Inject, Injectable } from '@nestjs/common';
import { CommandBus } from '@nestjs/cqrs';
import { Logger } from '../basics/logger.js';
import { LogUnavailable } from '../log/event-log.js';
import { notSent, type Report } from '../publications/delivery-decisions.js';
import { attemptOf, eventIdOf } from '../publications/ids.js';
import { PayloadVault } from '../publications/payload-vault.js';
import { type Delivery, deliveryOf, hasPending, type Publication } from '../publications/publication.js';
import { Publications } from '../publications/publications.js';
import { SETTINGS, type Settings } from '../settings/settings.js';
import { type Claimed, Courier } from './courier.js';
import { ClaimDelivery, RecordResult } from './dispatch-commands.js';
import { Endpoints } from './endpoints.js';
import type { Job } from './job.js';
import { Queues } from './queues.js';
import { retryDelayMs } from './retry-delay.js';
import { WorkingClock } from './working-clock.js';

const OUTAGE_RETRY_MS = 500;

interface Happenings {
  /** This instance has recorded a result. */
  recorded: [job: Job, report: Report, latencyMs: number];
}

/** Takes each delivery along the one path: look up, claim, guard, sign, send, record. */
@Injectable()
export class Dispatcher extends EventEmitter<Happenings> {
  readonly clock = new WorkingClock();
  private readonly queues: Queues;
  private readonly jobs = new Map<string, Job>();
  private readonly running = new Set<Promise<void>>();
  private readonly waiters = new Map<string, () => void>();
  private stopping = false;

  constructor(
    private readonly commands: CommandBus,
    private readonly endpoints: Endpoints,
    private readonly publications: Publications,
    private readonly vault: PayloadVault,
    private readonly courier: Courier,
    private readonly logger: Logger,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {
    super();
    this.queues = new Queues({
      senders: settings.MAX_SENDERS,
      perWebhook: settings.WEBHOOK_CONCURRENCY,
      turnTimeoutMs: settings.TURN_TIMEOUT_MS,
      now: () => this.clock.now(),
      start: (job) => this.track(job, this.deliver(job)),
      expire: (job) => this.track(job, this.expire(job)),
    });
  }

  /** Holds a sender for a job whose claim will ride in the append that creates it. `begin` or `abandon` follows. */
  reserve(job: Job, ratePerS: number | null): boolean {
    return this.settings.SENDING && this.queues.reserve(job, ratePerS);
  }

  abandon(job: Job): void {
    this.queues.release(job, false);
  }

  begin(job: Job, claimed: Claimed): void {
    this.jobs.set(job.id, job);
    this.track(job, this.deliver(job, claimed));
  }

  enqueue(job: Job): void {
    if (!this.settings.SENDING || this.jobs.has(job.id)) return;
    this.jobs.set(job.id, job);
    this.queues.add(job);
  }

  /** Whether an event for these webhooks would only join long queues. */
  backedUp(webhooks: readonly { id: string }[]): boolean {
    return webhooks.length > 0 && webhooks.every(({ id }) => this.queues.isLong(id));
  }

  /** An event is not worth its memory while all that is left of it waits in very long queues. */
  shelveIfFarBack(id: string, state: Publication): void {
    const neededSoon = ({ claim, facts }: Delivery) => claim !== undefined || !this.queues.isVeryLong(facts.webhook_id);
    if (!hasPending(state, neededSoon)) this.publications.shelve(id);
  }

  /** Resolves when the delivery has a result, or has had all the time that one can take. */
  finished(id: string): Promise<void> {
    if (!this.jobs.has(id)) return Promise.resolve();
    return new Promise((resolve) => {
      const done = () => {
        clearTimeout(timer);
        this.waiters.delete(id);
        resolve();
      };
      const timer = setTimeout(done, this.settings.TURN_TIMEOUT_MS + 2 * this.settings.RESPONSE_TIMEOUT_MS);
      this.waiters.set(id, done);
    });
  }

  /** The feed shows a delivery's claim or its result. If that is another instance's doing, its turn here is void. */
  noticed(id: string, claim: number | 'result'): void {
    const job = this.jobs.get(id);
    if (job?.stage === 'waiting' && (claim === 'result' || claim > job.claimsSeen)) {
      job.stage = 'dropped';
      this.jobs.delete(id);
    }
    if (claim === 'result') this.waiters.get(id)?.();
  }

  tick(logIsUp: boolean): void {
    this.clock.tick(logIsUp);
    this.queues.sweep();
  }

  /** Finishes and records what is under way. What still waits is in the log, for the next start or another instance. */
  async stop(): Promise<void> {
    this.stopping = true;
    this.queues.close();
    while (this.running.size > 0) await Promise.all(this.running);
  }

  private track(job: Job, work: Promise<void>): void {
    const tracked = work
      .catch((error: unknown) => {
        // The delivery stays unfinished in the log, and is taken up again from the feed.
        this.logger.error({ delivery: job.id, err: error }, 'a delivery was left unfinished');
      })
      .then(() => {
        this.jobs.delete(job.id);
        this.running.delete(tracked);
      });
    this.running.add(tracked);
  }

  private async deliver(job: Job, alreadyClaimed?: Claimed): Promise<void> {
    let claim = job.claimsSeen;
    let report: Report | undefined;
    try {
      const claimed = alreadyClaimed ?? (await this.despiteOutages(() => this.claim(job)));
      if (claimed === undefined) return;
      if (typeof claimed === 'string') report = notSent(claimed);
      else [claim, report] = [claim + 1, await this.courier.send(claimed)];
    } finally {
      this.queues.release(job, typeof report?.http_status === 'number');
    }
    await this.record(job, claim, report);
  }

  private async claim(job: Job) {
    const endpoint = await this.endpoints.lookUp(job.workspace, job.webhookId);
    this.queues.setRate(job, typeof endpoint === 'string' ? null : endpoint.ratePerS);
    if (typeof endpoint === 'string') return endpoint;
    const state = await this.commands.execute(new ClaimDelivery(job, endpoint.revision));
    const delivery = state && deliveryOf(state, job.id);
    if (!delivery || !state.sealedPayload) return undefined;
    return { delivery, endpoint, payload: this.vault.open(eventIdOf(job.id), state.sealedPayload) };
  }

  private async expire(job: Job): Promise<void> {
    const endpoint = await this.despiteOutages(() => this.endpoints.lookUp(job.workspace, job.webhookId));
    const report =
      typeof endpoint === 'string'
        ? notSent(endpoint)
        : notSent('no_turn', retryDelayMs(endpoint.retryDelaysS, attemptOf(job.id)));
    await this.record(job, job.claimsSeen, report);
  }

  private async record(job: Job, claim: number, report: Report): Promise<void> {
    const recorded = await this.despiteOutages(() => this.commands.execute(new RecordResult(job, claim, report)));
    if (!recorded) return;
    const { id: delivery, workspace, webhookId: webhook } = job;
    // Queues that are all very long tend to reach an event together, and then share one read of it.
    if (!this.queues.isVeryLong(webhook)) this.shelveIfFarBack(delivery, recorded.state);
    const { http_status, duration_ms, error } = report;
    if (error) this.logger.info({ delivery, workspace, webhook, http_status, duration_ms, error }, 'delivery failed');
    else this.logger.debug({ delivery, workspace, webhook, http_status, duration_ms }, 'delivery succeeded');
    this.waiters.get(delivery)?.();
    this.emit('recorded', job, report, recorded.latencyMs);
  }

  private async despiteOutages<T>(action: () => Promise<T>): Promise<T> {
    for (;;) {
      try {
        return await action();
      } catch (error) {
        if (!(error instanceof LogUnavailable) || this.stopping) throw error;
        await sleep(OUTAGE_RETRY_MS);
      }
    }
  }
}

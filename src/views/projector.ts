import { EventEmitter, once } from 'node:events';
import { Injectable, type OnApplicationBootstrap, type OnApplicationShutdown } from '@nestjs/common';
import { VIEWS_VERSION } from '../../projections/all.js';
import type { Batch } from '../../projections/batch.js';
import { Logger } from '../basics/logger.js';
import { OperatorError } from '../basics/operator-error.js';
import { pause } from '../basics/pause.js';
import { EventLog, LogUnavailable, type Position, START } from '../log/event-log.js';
import { gather } from './gather.js';
import { Generations } from './generations.js';
import { type Views, ViewsUnavailable } from './view-store.js';

const ROUND_MS = 500;
/** Longer than it takes to gather and write a batch. */
const ABANDONED_ROUNDS = 3;
/** In a large batch a delivery's start and its result become one write, and each page of an index is written once. */
const GATHER_MS = { quiet: 100, busy: 700 };
const BUSY_BATCH = 200;

/**
 * Keeps the views up to date. Of several instances, one that finds the checkpoint behind and standing still
 * takes over, and one that finds it moved by another steps back. Two at once waste work and do no harm.
 */
@Injectable()
export class Projector implements OnApplicationBootstrap, OnApplicationShutdown {
  /** The checkpoint, as last seen. */
  position: Position = START;
  private opened: { name: string; views: Views } | undefined;
  private projecting: { stop: AbortController; done: Promise<void> } | undefined;
  private started = false;
  private stuckRounds = 0;
  private trouble: string | undefined;
  private readonly stop = new AbortController();
  private readonly hurried = new EventEmitter().setMaxListeners(0);
  private supervising: Promise<void> | undefined;

  constructor(
    private readonly generations: Generations,
    private readonly log: EventLog,
    private readonly logger: Logger,
  ) {}

  get up(): boolean {
    return this.opened !== undefined;
  }

  get views(): Views {
    if (!this.opened) throw new ViewsUnavailable(this.trouble);
    return this.opened.views;
  }

  /** Views that are merely down do not keep the service from delivering. Those of another log stop the start. */
  async onApplicationBootstrap(): Promise<void> {
    await this.round().catch((error: unknown) => {
      if (error instanceof OperatorError) throw error;
      this.report(error);
    });
    this.supervising = this.supervise(this.stop.signal);
  }

  async onApplicationShutdown(): Promise<void> {
    this.stop.abort();
    await this.supervising;
    await this.stepBack();
  }

  /** Someone is waiting for the views. */
  hurry(): void {
    this.hurried.emit('now');
  }

  private async supervise(signal: AbortSignal): Promise<void> {
    while (await pause(ROUND_MS, signal)) {
      await this.round().catch((error: unknown) => this.report(error));
    }
  }

  private async round(): Promise<void> {
    const current = await this.generations.current();
    const changed = !current || current.name !== this.opened?.name;
    if (changed) {
      await this.stepBack();
      this.position = START;
      this.opened = await this.select();
      if (this.trouble !== undefined) this.logger.info({}, 'the views are back');
      this.trouble = undefined;
    }
    const { position } = await this.views.checkpoint();
    if (this.projecting) return;
    const stuck = position === this.position && position < (await this.log.head());
    this.stuckRounds = stuck ? this.stuckRounds + 1 : 0;
    const abandoned = changed || !this.log.shared || this.stuckRounds >= ABANDONED_ROUNDS;
    this.position = position;
    if (abandoned) this.takeOver(this.views);
  }

  private async select(): Promise<{ name: string; views: Views }> {
    const { generations } = this;
    const current = await generations.current();
    // In a rolling upgrade, the instance that started last decides the version.
    if (this.started && current && current.version !== VIEWS_VERSION) {
      throw new ViewsUnavailable('Another version of the service has taken the views over.');
    }
    const flaw = current ? await generations.flaw(current) : 'there are none yet';
    if (current && flaw === undefined) {
      this.started = true;
      return { name: current.name, views: await generations.open(current) };
    }
    if (await generations.store.switchTo(current?.name, generations.fresh())) {
      this.logger.info({ reason: flaw }, 'building the views from the log');
      if (current) await generations.store.drop(current.name);
    }
    return this.select();
  }

  private takeOver(views: Views): void {
    this.stuckRounds = 0;
    const stop = new AbortController();
    const done = this.project(views, stop.signal)
      .catch((error: unknown) => this.report(error))
      .finally(() => {
        stop.abort();
        this.projecting = undefined;
      });
    this.projecting = { stop, done };
  }

  private async stepBack(): Promise<void> {
    this.projecting?.stop.abort();
    await this.projecting?.done;
  }

  private async project(views: Views, signal: AbortSignal): Promise<void> {
    let position = this.position;
    for await (const batch of gather(this.log.follow(position, signal), (begun) => this.due(begun))) {
      if (!(await batch.write(views, position))) return;
      this.position = position = batch.last?.position ?? position;
    }
  }

  /** Waits long only under load, since a list on another instance cannot hurry this one. */
  private async due(batch: Batch): Promise<void> {
    const hurriedWithin = (ms: number) =>
      once(this.hurried, 'now', { signal: AbortSignal.timeout(ms) }).catch(() => false);
    if (!(await hurriedWithin(GATHER_MS.quiet)) && batch.events >= BUSY_BATCH) await hurriedWithin(GATHER_MS.busy);
  }

  private report(error: unknown): void {
    // The log's outages are reported where they are probed, and leave the views readable.
    if (error instanceof LogUnavailable) return;
    const cause = (error as Error).message;
    if (this.trouble === undefined) this.logger.error({ cause }, 'the views are unavailable');
    this.trouble = cause;
    this.opened = undefined;
  }
}

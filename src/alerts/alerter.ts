import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Logger } from '../basics/logger.js';
import { pause } from '../basics/pause.js';
import { type Endpoint, Endpoints } from '../dispatch/endpoints.js';
import { EventLog, LogUnavailable, type Position, START, type Stored } from '../log/event-log.js';
import { ALERTS_WORKSPACE } from '../workspaces/workspace-events.js';
import { AlertSender } from './alert-sender.js';
import { alertFor, type WatchedEvent } from './alert.js';
import { HealthWatch } from './health-watch.js';

const MARK = 'alerts';
/** A mark of its own says that alerts are on, since a place in an empty log looks like no place at all. */
const SWITCH = 'alerts_on';
const ON = 0;
const MARK_EVERY_MS = 2000;
const OUTAGE_RETRY_MS = 500;

/** Follows the feed and raises the alerts. Its mark passes an event only once that event's alert is in the log. */
@Injectable()
export class Alerter implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly stop = new AbortController();
  private following: Promise<void> | undefined;

  constructor(
    private readonly log: EventLog,
    private readonly endpoints: Endpoints,
    private readonly health: HealthWatch,
    private readonly sender: AlertSender,
    private readonly logger: Logger,
  ) {}

  async onApplicationBootstrap(): Promise<void> {
    const { alerts } = this.endpoints;
    const wereOn = (await this.log.readMark(SWITCH)) === ON;
    // What happens while alerts are off raises none when they are switched on, for the first time or again.
    if (!alerts && wereOn) await this.log.saveMark(SWITCH, START);
    if (!alerts) return;
    if (!wereOn) {
      await this.log.saveMark(MARK, await this.log.head());
      await this.log.saveMark(SWITCH, ON);
    }
    const mark = await this.log.readMark(MARK);
    this.following = this.follow(alerts, mark);
  }

  async onModuleDestroy(): Promise<void> {
    this.stop.abort();
    await this.following;
  }

  private async follow(endpoint: Endpoint, mark: Position): Promise<void> {
    const { signal } = this.stop;
    let savedAt = performance.now();
    for await (const events of this.log.follow(mark, signal)) {
      await this.handle(endpoint, events as Stored<WatchedEvent>[]);
      if (signal.aborted) break;
      mark = events.at(-1)?.position ?? mark;
      if (performance.now() - savedAt < MARK_EVERY_MS) continue;
      savedAt = performance.now();
      await this.persist(() => this.log.saveMark(MARK, mark));
    }
    await this.persist(() => this.log.saveMark(MARK, mark));
  }

  private async handle(endpoint: Endpoint, events: Stored<WatchedEvent>[]): Promise<void> {
    const sending: Promise<void>[] = [];
    for (const event of events) {
      if (this.stop.signal.aborted) break;
      // An alert's own failures raise none, so alerts cannot loop.
      if (event.meta.workspace === ALERTS_WORKSPACE) continue;
      if (event.type === 'DeliverySucceeded' || event.type === 'DeliveryFailed') {
        await this.persist(() => this.health.note(event));
      }
      if (event.type === 'WebhookFailing' || event.type === 'WebhookRecovered')
        this.health.turned(event.data.webhook_id);
      const alert = alertFor(event);
      if (alert) sending.push(this.persist(() => this.sender.send(endpoint, alert, event)));
    }
    await Promise.all(sending);
  }

  /** Outlasts an outage of the log. Any other fault is logged, so that one event cannot hold up all later alerts. */
  private async persist(action: () => Promise<void>): Promise<void> {
    do {
      try {
        await action();
        return;
      } catch (error) {
        if (error instanceof LogUnavailable) continue;
        this.logger.error({ err: error }, 'an alert could not be raised');
        return;
      }
    } while (await pause(OUTAGE_RETRY_MS, this.stop.signal));
  }
}

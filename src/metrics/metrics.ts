import { Injectable } from '@nestjs/common';
import { collectDefaultMetrics, Gauge, Registry } from 'prom-client';
import { Backlog } from '../dispatch/backlog.js';
import { Dispatcher } from '../dispatch/dispatcher.js';
import { EventLog, LogUnavailable } from '../log/event-log.js';
import { LogProbe } from '../log/log-probe.js';
import { Publisher } from '../publishing/publisher.js';
import { Projector } from '../views/projector.js';
import { countTraffic } from './traffic.js';

const secondsSince = (at: number) => Math.max(0, Date.now() - at) / 1000;

@Injectable()
export class Metrics {
  private readonly registry = new Registry();
  private scraped = false;

  constructor(
    private readonly backlog: Backlog,
    private readonly log: EventLog,
    private readonly probe: LogProbe,
    private readonly projector: Projector,
    publisher: Publisher,
    dispatcher: Dispatcher,
  ) {
    countTraffic(this.registry, publisher, dispatcher);
    this.gauge('backlog_deliveries', 'Deliveries without a result, on all instances.', () => backlog.pending.size);
    this.gauge('backlog_age_seconds', 'The longest wait among them.', () => this.backlogAge());
    this.gauge('scheduled_retries', 'Automatic retries still to come.', () => backlog.scheduled.size);
    this.gauge('projection_lag_seconds', 'The age of the oldest event that the views lack.', () => this.lag());
    this.gauge('log_up', 'Whether the event log answers.', () => Number(probe.up));
    this.gauge('views_up', 'Whether the views answer.', () => Number(projector.up));
  }

  scrape(): Promise<string> {
    // Node's own metrics sample the event loop and each garbage collection, which only those who scrape should pay for.
    if (!this.scraped) collectDefaultMetrics({ register: this.registry });
    this.scraped = true;
    return this.registry.metrics();
  }

  private gauge(name: string, help: string, read: () => number | Promise<number>): void {
    const gauge: Gauge = new Gauge({
      name: `linkharbor_${name}`,
      help,
      registers: [this.registry],
      collect: async () => gauge.set(await read()),
    });
  }

  /** A claim renews a delivery's time, so the search goes on to the first that has none. All behind it are younger. */
  private backlogAge(): number {
    let oldest = Infinity;
    for (const { at, claims } of this.backlog.pending.values()) {
      oldest = Math.min(oldest, at);
      if (claims === 0) break;
    }
    return secondsSince(oldest);
  }

  private async lag(): Promise<number> {
    if (!this.probe.up || !this.projector.up) return NaN;
    try {
      for await (const [next] of this.log.replay(this.projector.position)) if (next) return secondsSince(next.meta.at);
      return 0;
    } catch (error) {
      if (error instanceof LogUnavailable) return NaN;
      throw error;
    }
  }
}

import { Injectable, type OnApplicationBootstrap, type OnApplicationShutdown } from '@nestjs/common';
import { Logger } from '../basics/logger.js';
import { pause } from '../basics/pause.js';
import { EventLog } from './event-log.js';

const INTERVAL_MS = 1000;

/** Knows whether the log answers, and logs an outage once instead of once for each request. */
@Injectable()
export class LogProbe implements OnApplicationBootstrap, OnApplicationShutdown {
  up = true;
  private readonly stop = new AbortController();

  constructor(
    private readonly log: EventLog,
    private readonly logger: Logger,
  ) {}

  onApplicationBootstrap(): void {
    void this.watch(this.stop.signal);
  }

  onApplicationShutdown(): void {
    this.stop.abort();
  }

  private async check(): Promise<void> {
    try {
      await this.log.check();
      if (!this.up) this.logger.info({}, 'the event log is back');
      this.up = true;
    } catch (error) {
      if (this.up) this.logger.error({ cause: (error as Error).message }, 'the event log is unavailable');
      this.up = false;
    }
  }

  private async watch(signal: AbortSignal): Promise<void> {
    while (await pause(INTERVAL_MS, signal)) await this.check();
  }
}

import { type BeforeApplicationShutdown, Injectable } from '@nestjs/common';
import { Logger } from '../basics/logger.js';
import { pause } from '../basics/pause.js';
import { LogUnavailable } from '../log/event-log.js';
import { ViewsUnavailable } from '../views/view-store.js';

const INTERVAL_MS = 1000;

/** Erasure's background work. All of it can be repeated, so it is simply run again after a failure. */
@Injectable()
export class Chores implements BeforeApplicationShutdown {
  private readonly stop = new AbortController();
  private readonly running: Promise<void>[] = [];
  readonly signal: AbortSignal = this.stop.signal;

  constructor(private readonly logger: Logger) {}

  repeat(name: string, work: () => Promise<void>): void {
    this.running.push(this.loop(name, work));
  }

  async beforeApplicationShutdown(): Promise<void> {
    this.stop.abort();
    await Promise.all(this.running);
  }

  private async loop(name: string, work: () => Promise<void>): Promise<void> {
    let reported: string | undefined;
    do {
      await work().catch((error: unknown) => {
        // Outages are reported where they are probed.
        if (this.signal.aborted || error instanceof LogUnavailable || error instanceof ViewsUnavailable) return;
        if (String(error) !== reported) this.logger.error({ err: error }, `${name} failed`);
        reported = String(error);
      });
    } while (await pause(INTERVAL_MS, this.signal));
  }
}

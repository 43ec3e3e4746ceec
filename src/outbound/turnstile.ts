import { FairQueue } from '../basics/fair-queue.js';
import type { Target } from './target.js';

const TICK_MS = 10;
/** Ticks come late when the processor is busy, so the pace follows what it can do. */
const DIALS_PER_TICK = 16;
/** An origin gets no further connection while those that it has would serve all who wait within this many ticks. */
const PATIENCE_TICKS = 4;

type Waiter = () => void;

interface Line {
  /** By URL, since many webhooks may share an origin, and none must wait behind another's burst. */
  waiters: FairQueue<Waiter>;
  freedThisTick: number;
}

/**
 * Paces new connections. Thousands of handshakes at once would run each other out of time, and a quick receiver
 * serves a burst over a few connections sooner than the rest could be opened.
 */
export class Turnstile {
  /** By origin, in the order of their next turn. */
  private readonly lines = new Map<string, Line>();
  private dialsLeft = DIALS_PER_TICK;
  private timer: NodeJS.Timeout | undefined;

  /**
   * Calls the waiter once: when one of the origin's connections has come free, or it may open one.
   * `first` says that no other request to its URL is under way.
   */
  wait({ origin, path }: Pick<Target, 'origin' | 'path'>, first: boolean, waiter: Waiter): void {
    this.timer ??= setTimeout(() => this.tick(), TICK_MS);
    let line = this.lines.get(origin);
    if (first && !line?.freedThisTick && this.dialsLeft > 0) {
      this.dialsLeft--;
      waiter();
      return;
    }
    if (!line) this.lines.set(origin, (line = { waiters: new FairQueue(), freedThisTick: 0 }));
    line.waiters.push(path, waiter);
  }

  freed(origin: string): void {
    const line = this.lines.get(origin);
    if (!line) return;
    line.freedThisTick++;
    line.waiters.shift()?.();
  }

  private tick(): void {
    this.dialsLeft = DIALS_PER_TICK;
    // An origin that gets a turn moves to the back, where this same loop meets it again.
    for (const [origin, line] of this.lines) {
      if (line.waiters.length <= PATIENCE_TICKS * line.freedThisTick) continue;
      if (this.dialsLeft === 0) break;
      this.dialsLeft--;
      this.lines.delete(origin);
      this.lines.set(origin, line);
      line.waiters.shift()?.();
    }
    for (const [origin, line] of this.lines) {
      if (line.waiters.length === 0) this.lines.delete(origin);
      line.freedThisTick = 0;
    }
    this.timer =
      this.dialsLeft < DIALS_PER_TICK || this.lines.size > 0 ? setTimeout(() => this.tick(), TICK_MS) : undefined;
  }
}

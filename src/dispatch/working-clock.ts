export const TICK_MS = 250;

/** Milliseconds in which this instance could have sent something. Outages of the log and frozen spells do not count. */
export class WorkingClock {
  private worked = 0;
  private tickedAt = performance.now();
  private running = true;

  /** Whole, since each waiting delivery keeps two readings, and a fraction would take memory of its own. */
  now(): number {
    return this.worked + (this.running ? Math.min(Math.round(performance.now() - this.tickedAt), 2 * TICK_MS) : 0);
  }

  tick(running: boolean): void {
    this.worked = this.now();
    this.tickedAt = performance.now();
    this.running = running;
  }
}

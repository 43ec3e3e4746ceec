import { setTimeout as sleep } from 'node:timers/promises';
import type { Hook } from './system.js';

/** Longer than the 30 s after which an unfinished delivery is taken up again. */
const STALL_MS = 40_000;

/** The status for an event's first, second or third attempt. */
export type Answer = (event: number, attempt: number) => number;

export interface Faults {
  refused: number;
  missing: number;
  duplicates: number;
  badSignatures: number;
}

/** What one load has published, and what of it has arrived. */
export class Tally {
  expected = 0;
  arrived = 0;
  /** Arrivals, with retries and duplicates. */
  requests = 0;
  refused = 0;
  badSignatures = 0;
  lastHook: Hook | undefined;
  lastArrivalAt = performance.now();
  /** Only a paced load notes when each event left. */
  readonly sentAt: number[] = [];
  readonly latenciesMs: number[] = [];
  /** How many deliveries the sender has failed without an answer. Nobody need wait for those. */
  abandoned = () => 0;
  private duplicates = 0;
  private readonly attempts: Uint8Array;
  private readonly writtenOff = new Set<number>();
  private readonly waiting: { most: number; resume(): void }[] = [];

  constructor(
    readonly id: number,
    mostEvents: number,
    readonly fanOut: number,
    private readonly answer: Answer = () => 200,
  ) {
    this.attempts = new Uint8Array(mostEvents * fanOut);
  }

  get outstanding(): number {
    return this.expected - this.arrived;
  }

  get faults(): Faults {
    const { refused, duplicates, badSignatures } = this;
    return { refused, missing: this.outstanding, duplicates, badSignatures };
  }

  /** Counts a request, and gives the status to answer it with. */
  arrive(event: number, hook: Hook): number {
    const delivery = event * this.fanOut + hook.place;
    const earlier = this.attempts[delivery]!++;
    this.requests++;
    this.lastHook = hook;
    this.lastArrivalAt = performance.now();
    if (earlier === 0) {
      this.arrived++;
      if (this.writtenOff.delete(delivery)) this.expected++;
      if (event < this.sentAt.length) this.latenciesMs.push(this.lastArrivalAt - this.sentAt[event]!);
      this.wake();
    } else if (this.answer(event, earlier) === 200) this.duplicates++;
    return this.answer(event, earlier + 1);
  }

  /** Its deliveries are no longer waited for. They may come all the same: a write that timed out may have been made. */
  refuse(event: number): void {
    this.refused++;
    for (let delivery = event * this.fanOut; delivery < (event + 1) * this.fanOut; delivery++) {
      if (this.attempts[delivery]! > 0) continue;
      this.writtenOff.add(delivery);
      this.expected--;
    }
    this.wake();
  }

  /** Waits until at most so many deliveries are outstanding. False if they have stopped arriving. */
  async downTo(most: number): Promise<boolean> {
    if (this.outstanding <= most) return true;
    const since = performance.now();
    let watchdog: NodeJS.Timeout | undefined;
    return new Promise<boolean>((resolve) => {
      this.waiting.push({ most, resume: () => resolve(true) });
      watchdog = setInterval(() => {
        const silentMs = performance.now() - Math.max(since, this.lastArrivalAt);
        if (silentMs > STALL_MS || (silentMs > 1000 && this.abandoned() >= this.outstanding)) resolve(false);
      }, 1000);
    }).finally(() => clearInterval(watchdog));
  }

  /** Waits until nothing has arrived for this long. */
  async quietFor(ms: number): Promise<void> {
    while (performance.now() - this.lastArrivalAt < ms) await sleep(100);
  }

  toJSON() {
    return { requests: this.requests, ...this.faults };
  }

  private wake(): void {
    // One at a time, since the first to wake takes the room. With nothing left to arrive, all must go.
    while (this.waiting[0] && this.outstanding <= this.waiting[0].most) {
      this.waiting.shift()!.resume();
      if (this.outstanding > 0) return;
    }
  }
}

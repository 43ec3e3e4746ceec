import { startLoad, type Workload } from './load.js';
import type { Receiver } from './receiver.js';
import { check, figure, median, percentile, progress } from './report.js';
import type { System } from './system.js';
import type { Faults, Tally } from './tally.js';
import { cpuMicroseconds } from './usage.js';

export interface Measurement {
  deliveries: number;
  seconds: number;
  perSecond: number;
  /** From publish to arrival. Only a paced load has them. */
  p50Ms: number;
  p99Ms: number;
  /** Microseconds for each delivery, by process. */
  cpu: Record<string, number>;
  faults: Faults;
}

export async function awaitArrivals(system: System, tally: Tally): Promise<void> {
  if (!(await tally.downTo(0)))
    progress(`${system.name} left ${tally.outstanding} undelivered. ${system.troubles?.() ?? ''}`);
  else if (tally.lastHook) await system.settle(tally.lastHook);
}

/** Runs a load. The clock stops when every delivery has arrived, and the system has caught up with the results. */
export function startMeasuring(system: System, receiver: Receiver, load: Workload) {
  const processes = Object.entries({ ...system.processes(), generator: process.pid });
  const cpuBefore = processes.map(([, pid]) => cpuMicroseconds(pid));
  const startedAt = performance.now();
  const { tally, published } = startLoad(system, receiver, load);

  const finished = published.then(async (): Promise<Measurement> => {
    await awaitArrivals(system, tally);
    const seconds = (performance.now() - startedAt) / 1000;
    const deliveries = tally.requests - tally.faults.duplicates;
    return {
      deliveries,
      seconds,
      perSecond: deliveries / seconds,
      p50Ms: percentile(tally.latenciesMs, 0.5),
      p99Ms: percentile(tally.latenciesMs, 0.99),
      cpu: Object.fromEntries(
        processes.map(([name, pid], place) => [name, (cpuMicroseconds(pid) - cpuBefore[place]!) / deliveries]),
      ),
      faults: tally.faults,
    };
  });
  return { tally, finished };
}

export const measure = (system: System, receiver: Receiver, load: Workload) =>
  startMeasuring(system, receiver, load).finished;

export const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

/** The medians of some rounds. */
export function summarize(rounds: Measurement[]) {
  const middle = (pick: (round: Measurement) => number) => median(rounds.map(pick));
  return {
    perSecond: middle((round) => round.perSecond),
    p50Ms: middle((round) => round.p50Ms),
    p99Ms: middle((round) => round.p99Ms),
    cpu: Object.fromEntries(Object.keys(rounds[0]!.cpu).map((name) => [name, middle((round) => round.cpu[name]!)])),
    rounds,
  };
}

export type Summary = ReturnType<typeof summarize>;

export const cpuColumns = (cpu: Measurement['cpu']) =>
  Object.fromEntries(Object.entries(cpu).map(([name, microseconds]) => [`${name} µs`, figure(microseconds)]));

export function checkFaults(all: Faults[]): void {
  const total = (kind: keyof Faults) => sum(all.map((faults) => faults[kind]));
  check(
    all.every((faults) => Object.values(faults).every((count) => count === 0)),
    `${total('refused')} refused, ${total('missing')} missing, ${total('duplicates')} duplicates, ` +
      `${total('badSignatures')} bad signatures`,
  );
}

/** Each round starts one further on, so that nothing always runs in the wake of the same neighbour. */
export function* interleave<T>(items: T[], rounds: number): Generator<[item: T, round: number]> {
  for (let round = 1; round <= rounds; round++) {
    for (let place = 0; place < items.length; place++) yield [items[(place + round - 1) % items.length]!, round];
  }
}

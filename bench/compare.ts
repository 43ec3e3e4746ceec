import { writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { startBaseline, startCeiling } from './peers/start.js';
import { barChart } from './support/chart.js';
import { benchCommand, type CommonOptions, countUpTo, run, someOf, upTo } from './support/command.js';
import { Harbor } from './support/harbor.js';
import {
  checkFaults,
  cpuColumns,
  interleave,
  measure,
  type Measurement,
  summarize,
  type Summary,
} from './support/measure.js';
import { PROFILE_OPTION, profiled, profilerSettings } from './support/profile.js';
import { type Receiver, startReceiver } from './support/receiver.js';
import { figure, heading, progress, table } from './support/report.js';
import { chosenStacks } from './support/stores.js';
import type { System } from './support/system.js';
import { openWorkspaces } from './support/workspaces.js';

const SYSTEMS: Record<string, string> = {
  embedded: 'LinkHarbor, embedded',
  production: 'LinkHarbor, EventStoreDB',
  baseline: 'Express, BullMQ, Redis',
  ceiling: 'Node, storing nothing',
};

interface Scenario {
  title: string;
  fanOut: number;
  perSecond?: number;
  /** Ratios to the baseline: the least for a rate, the most for a latency. */
  targets: Record<string, number>;
}

const SCENARIOS: Record<string, Scenario> = {
  single: { title: 'One webhook each, per second', fanOut: 1, targets: { embedded: 1.1, production: 0.6 } },
  'fan-out': { title: 'Fan-out of 10, per second', fanOut: 10, targets: { embedded: 1.5, production: 0.8 } },
  latency: { title: 'p99 at 100 events a second', fanOut: 1, perSecond: 100, targets: { embedded: 1, production: 2 } },
};

const options = benchCommand(
  'bench',
  'Compares the service with a queue baseline and with a sender that stores nothing',
)
  .addOption(someOf('--systems', Object.keys(SYSTEMS)))
  .addOption(someOf('--scenarios', Object.keys(SCENARIOS)))
  .option('--rounds <count>', 'rounds of each scenario', countUpTo(100), 5)
  .option('--seconds <number>', 'how long a round publishes; half as long again for latency', upTo(600), 3)
  .option('--warm-up <seconds>', 'full load on each system before a scenario', upTo(600), 6)
  .option(...PROFILE_OPTION)
  .option('--svg <file>', 'also write a chart')
  .parse()
  .opts<
    CommonOptions & {
      systems: string[];
      scenarios: string[];
      rounds: number;
      seconds: number;
      warmUp: number;
      cpuProf?: string;
      svg?: string;
    }
  >();

async function startSystems(): Promise<System[]> {
  const wanted = (name: string) => options.systems.includes(name);
  const systems: (System | undefined)[] = [];
  for (const stack of chosenStacks(options).filter(wanted)) {
    systems.push(await Harbor.start(stack, { ...profilerSettings(options.cpuProf), ...options.set }));
  }
  if (wanted('baseline')) systems.push(await startBaseline());
  if (wanted('ceiling')) systems.push(await startCeiling());
  return systems.filter((system) => system !== undefined);
}

const score = (scenario: Scenario, result: Measurement | Summary) =>
  scenario.perSecond ? result.p99Ms : result.perSecond;

const show = (scenario: Scenario, value: number) => (scenario.perSecond ? `${figure(value, 1)} ms` : figure(value));

async function play(name: string, systems: System[], receiver: Receiver): Promise<Record<string, Summary>> {
  const scenario = SCENARIOS[name]!;
  const { fanOut, perSecond } = scenario;
  const players = [];
  for (const system of systems) {
    const workspaces = await openWorkspaces(system, receiver, { fanOut });
    const warm = perSecond && name !== options.scenarios[0];
    await measure(system, receiver, {
      workspaces,
      ...(warm ? { perSecond, seconds: 1 } : { seconds: options.warmUp }),
    });
    players.push({ system, workspaces, rounds: [] as Measurement[] });
  }
  for (const [{ system, workspaces, rounds }, round] of interleave(players, options.rounds)) {
    // Lets the system before this one finish its housekeeping.
    await sleep(200);
    const load = { workspaces, perSecond, seconds: options.seconds * (perSecond ? 1.5 : 1) };
    const result = await profiled(system, options.cpuProf, `${name}-${round}`, () => measure(system, receiver, load));
    rounds.push(result);
    progress(`${name}, round ${round}, ${system.name}: ${show(scenario, score(scenario, result))}`);
  }
  return Object.fromEntries(players.map(({ system, rounds }) => [system.name, summarize(rounds)]));
}

function report(scenario: Scenario, results: Record<string, Summary>): void {
  heading(scenario.title);
  const rows = Object.entries(results).map(([system, summary]) => {
    const scores = summary.rounds.map((round) => score(scenario, round));
    const ratio = results.baseline && score(scenario, summary) / score(scenario, results.baseline);
    const target = scenario.targets[system];
    const met = ratio && target && (scenario.perSecond ? ratio <= target : ratio >= target);
    return {
      system,
      median: show(scenario, score(scenario, summary)),
      range: `${show(scenario, Math.min(...scores))} to ${show(scenario, Math.max(...scores))}`,
      ...(scenario.perSecond && { p50: `${figure(summary.p50Ms, 1)} ms` }),
      ...(ratio && { ratio: figure(ratio, 2), target: target ? `${target}: ${met ? 'met' : 'missed'}` : '' }),
      ...cpuColumns(summary.cpu),
    };
  });
  table(rows as Record<string, string>[]);
  checkFaults(Object.values(results).flatMap(({ rounds }) => rounds.map((round) => round.faults)));
}

function chart(results: Record<string, Record<string, Summary>>): string {
  return barChart(
    Object.entries(results).map(([name, systems]) => {
      const scenario = SCENARIOS[name]!;
      const bars = Object.entries(systems).map(([system, summary]) => {
        const value = score(scenario, summary);
        return { label: SYSTEMS[system]!, value, text: show(scenario, value), ours: system in scenario.targets };
      });
      return { title: scenario.title, bars };
    }),
  );
}

await run(options, async () => {
  const receiver = await startReceiver();
  const systems = await startSystems();
  if (systems.length === 0) throw new Error('There is no system left to run.');
  const results: Record<string, Record<string, Summary>> = {};
  for (const name of options.scenarios) {
    results[name] = await play(name, systems, receiver);
    report(SCENARIOS[name]!, results[name]);
  }
  if (options.svg) writeFileSync(options.svg, chart(results));
  return results;
});

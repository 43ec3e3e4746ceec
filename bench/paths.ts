import { startDnsServer } from '../test/support/dns-server.js';
import type { Stack } from '../test/support/service.js';
import { benchCommand, type CommonOptions, countUpTo, defer, run, someOf, upTo } from './support/command.js';
import { Harbor } from './support/harbor.js';
import type { Workload } from './support/load.js';
import {
  checkFaults,
  cpuColumns,
  interleave,
  measure,
  type Measurement,
  sum,
  summarize,
  type Summary,
} from './support/measure.js';
import { PROFILE_OPTION, profiled, profilerSettings } from './support/profile.js';
import { DOMAIN, startReceiver } from './support/receiver.js';
import { figure, progress, table, verdict } from './support/report.js';
import { onEachStack } from './support/stores.js';
import { type Layout, openWorkspaces } from './support/workspaces.js';

interface Path {
  layout?: Layout;
  byName?: boolean;
  load?: Partial<Workload>;
  /** Against another path: the least ratio of their rates, or the most of their CPU per delivery. */
  bound?: { against: string; rate: number } | { against: string; cpu: number };
}

/** The room for noise where a cost should not grow at all. */
const SAME = 1.25;

const PATHS: Record<string, Path> = {
  plain: {},
  keys: { load: { idempotencyKeys: true }, bound: { against: 'plain', rate: 0.8 } },
  batches: { load: { batch: 100 }, bound: { against: 'plain', rate: 1.5 } },
  '100b': { load: { payloadBytes: 100 }, bound: { against: 'plain', cpu: SAME } },
  '64kib': { load: { payloadBytes: 64 * 1024 }, bound: { against: 'plain', cpu: 64 } },
  '512kib': { load: { payloadBytes: 512 * 1024 }, bound: { against: '64kib', cpu: 8 * SAME } },
  'fan-out-10': { layout: { fanOut: 10 }, bound: { against: 'plain', cpu: SAME } },
  'fan-out-100': { layout: { fanOut: 100 }, bound: { against: 'fan-out-10', cpu: SAME } },
  '200ms': { layout: { delayMs: 200 }, bound: { against: 'plain', cpu: SAME } },
  names: { byName: true, bound: { against: 'plain', cpu: SAME } },
  busy: { layout: { count: 1 } },
  'busy-among-quiet': { layout: { count: 1 }, bound: { against: 'busy', cpu: SAME } },
};

/** The quiet workspaces cannot be taken away again, so this path runs after all others. */
const LAST = 'busy-among-quiet';

const options = benchCommand('bench:paths', 'Measures the paths beside the main one, each against its nearest kin')
  .addOption(someOf('--paths', Object.keys(PATHS)))
  .option('--rounds <count>', 'rounds of each path', countUpTo(100), 3)
  .option('--seconds <number>', 'how long a round, and the warm-up, publishes', upTo(600), 1.5)
  .option('--quiet <count>', 'quiet workspaces', countUpTo(100_000), 10_000)
  .option(...PROFILE_OPTION)
  .parse()
  .opts<CommonOptions & { paths: string[]; rounds: number; seconds: number; quiet: number; cpuProf?: string }>();

const isWanted = (name: string) =>
  options.paths.some((chosen) => [chosen, PATHS[chosen]!.bound?.against].includes(name));

async function playAll(stack: Stack): Promise<Record<string, Summary>> {
  const [receiver, dns] = [await startReceiver(), await startDnsServer()];
  defer(dns.close);
  const settings = { DNS_SERVERS: dns.address, ...profilerSettings(options.cpuProf), ...options.set };
  const harbor = await Harbor.start(stack, settings);
  const results: Record<string, Summary> = {};

  function newName(workspace: string): string {
    const name = `${workspace}.${DOMAIN}`;
    dns.set(name, ['127.0.0.1'], 60);
    return name;
  }

  async function play(names: string[]): Promise<void> {
    const players = [];
    for (const name of names) {
      const { layout, byName, load } = PATHS[name]!;
      const workspaces = await openWorkspaces(harbor, receiver, { ...layout, host: byName ? newName : undefined });
      const workload = { ...load, workspaces, seconds: options.seconds };
      // The first warm-up also has to bring the compilers up to speed.
      await measure(harbor, receiver, { ...workload, seconds: options.seconds * (players.length === 0 ? 3 : 1) });
      players.push({ name, workload, rounds: [] as Measurement[] });
    }
    for (const [{ name, workload, rounds }, round] of interleave(players, options.rounds)) {
      const work = () => measure(harbor, receiver, workload);
      rounds.push(await profiled(harbor, options.cpuProf, `${name}-${round}`, work));
      progress(`round ${round}, ${name}: ${figure(rounds.at(-1)!.perSecond)} a second`);
    }
    for (const { name, rounds } of players) results[name] = summarize(rounds);
  }

  await play(Object.keys(PATHS).filter((name) => name !== LAST && isWanted(name)));
  if (isWanted(LAST)) {
    progress(`opening ${figure(options.quiet)} quiet workspaces, and delivering one event to each`);
    const workspaces = await openWorkspaces(harbor, receiver, { count: options.quiet });
    results['quiet, first event'] = summarize([await measure(harbor, receiver, { workspaces, events: options.quiet })]);
    await play([LAST]);
  }
  report(results);
  if (isWanted('names')) console.log(`- ${figure(dns.queries.length)} DNS queries in all`);
  return results;
}

const ownCpu = ({ cpu: { generator, ...own } }: Summary) => sum(Object.values(own));

function judge(name: string, results: Record<string, Summary>): Record<string, string> {
  const bound = PATHS[name]?.bound;
  const [result, other] = [results[name]!, bound && results[bound.against]];
  if (!bound || !other) return { against: '', 'rate ×': '', 'CPU ×': '', bound: '' };
  const [rate, cpu] = [result.perSecond / other.perSecond, ownCpu(result) / ownCpu(other)];
  return {
    against: bound.against,
    'rate ×': figure(rate, 2),
    'CPU ×': figure(cpu, 2),
    bound:
      'rate' in bound
        ? `rate ≥ ${bound.rate}: ${verdict(rate >= bound.rate)}`
        : `CPU ≤ ${bound.cpu}: ${verdict(cpu <= bound.cpu)}`,
  };
}

function report(results: Record<string, Summary>): void {
  table(
    Object.entries(results).map(([name, { perSecond, cpu }]) => ({
      path: name,
      'per second': figure(perSecond),
      ...judge(name, results),
      ...cpuColumns(cpu),
    })),
  );
  checkFaults(Object.values(results).flatMap(({ rounds }) => rounds.map((round) => round.faults)));
}

await run(options, () => onEachStack(options, playAll));

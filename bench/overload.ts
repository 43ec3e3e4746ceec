import type { Stack } from '../test/support/service.js';
import { benchCommand, type CommonOptions, countUpTo, defer, run, scoped, someOf, upTo } from './support/command.js';
import { Harbor } from './support/harbor.js';
import { startLoad, type Workload } from './support/load.js';
import { awaitArrivals, checkFaults, measure, type Measurement } from './support/measure.js';
import { checkLoadedMemory, measureWithMemory, MOST_LOADED_MB } from './support/memory.js';
import { type Receiver, startReceiver } from './support/receiver.js';
import { check, figure, progress } from './support/report.js';
import { onEachStack } from './support/stores.js';
import type { Hook, Workspace } from './support/system.js';
import type { Tally } from './support/tally.js';
import { peakResidentMb } from './support/usage.js';
import { newWorkspaceId, openWorkspaces } from './support/workspaces.js';

const PROBES_PER_SECOND = 50;
/** A latency is as usual if it is at most twice the usual one, or at most this much more. */
const SLACK_MS = { p50Ms: 2, p99Ms: 10 };
/** So slow that the backlog stays, and yet an endpoint that answers. */
const BACKLOG_DELAY_MS = 5000;
const DEFAULT_CONCURRENCY = 32;
/** Deliveries by which a healthy webhook may trail the publishers. */
const HEALTHY_LAG = 3000;

const RUNS = { burst, backlog, responses };

const options = benchCommand('bench:overload', 'Checks that a burst, a backlog and endless responses do no harm')
  .addOption(someOf('--runs', Object.keys(RUNS)))
  .option('--burst <count>', 'events for the endpoint that takes 200 ms', countUpTo(400_000), 50_000)
  .option('--batch <count>', 'publishes the burst in batches of this size', countUpTo(500))
  .option('--backlog <count>', 'deliveries that wait', countUpTo(400_000), 200_000)
  .option('--backlog-webhooks <count>', 'webhooks that they wait for; more drain sooner', countUpTo(100), 10)
  .option('--healthy-webhooks <count>', 'webhooks that get the same events, and keep up', countUpTo(100))
  .option('--probe <seconds>', 'how long a latency is sampled', upTo(600), 10)
  .parse()
  .opts<
    CommonOptions & {
      runs: (keyof typeof RUNS)[];
      burst: number;
      batch?: number;
      backlog: number;
      backlogWebhooks: number;
      healthyWebhooks?: number;
      probe: number;
    }
  >();

/** A bystander, who publishes at a steady pace to a webhook that answers at once. */
async function startBystander(harbor: Harbor, receiver: Receiver, load: Pick<Workload, 'workspaces' | 'event'>) {
  const probe = (end: Partial<Workload>) =>
    measure(harbor, receiver, { ...load, perSecond: PROBES_PER_SECOND, ...end });
  await measure(harbor, receiver, { ...load, events: 3000 });
  const usual = await probe({ seconds: options.probe });
  const show = ({ p50Ms, p99Ms }: Measurement) => `p50 ${figure(p50Ms, 1)} ms, p99 ${figure(p99Ms, 1)} ms`;
  const asUsual = (now: Measurement, key: keyof typeof SLACK_MS) =>
    now[key] <= usual[key] + Math.max(usual[key], SLACK_MS[key]);

  return {
    usual,
    probe,

    during(work: Promise<unknown>): Promise<Measurement> {
      const done = new AbortController();
      void work.finally(() => done.abort());
      return probe({ seconds: 7200, signal: done.signal });
    },

    report(who: string, flooding: Measurement, waiting: Measurement): void {
      check(
        asUsual(flooding, 'p50Ms'),
        `${who} while the publishers ran flat out: ${show(flooding)} (only p50 is judged)`,
      );
      check(
        asUsual(waiting, 'p50Ms') && asUsual(waiting, 'p99Ms'),
        `${who} while the deliveries waited: ${show(waiting)} (usually ${show(usual)})`,
      );
    },
  };
}

async function drain(harbor: Harbor, tally: Tally, hooks: Hook[]): Promise<void> {
  const timer = setInterval(() => progress(`${figure(tally.outstanding)} deliveries to go`), 15_000);
  defer(() => clearInterval(timer));
  await awaitArrivals(harbor, tally);
  for (const hook of hooks) await harbor.settle(hook);
  clearInterval(timer);
}

async function checkNoneFailed(harbor: Harbor, hooks: Hook[]): Promise<void> {
  const pages = await Promise.all(hooks.map((hook) => harbor.read(hook, '/deliveries?status=failed&limit=1')));
  const [failed] = pages.flatMap((page) => page.data);
  check(!failed, failed ? `deliveries failed, one as ${failed.error.code}` : 'no delivery failed');
}

async function burst(harbor: Harbor, receiver: Receiver) {
  const [id, slow, fast] = [newWorkspaceId(), receiver.newHook({ delayMs: 200 }), receiver.newHook()];
  const event = 'page.updated';
  await harbor.register({ id, hooks: [slow, fast] }, (hook) => (hook === fast ? { events: [event] } : {}));
  const only = (hook: Hook): Workspace[] => [{ id, hooks: [hook] }];
  const bystander = await startBystander(harbor, receiver, { workspaces: only(fast), event });

  const startedAt = performance.now();
  const load = { workspaces: only(slow), events: options.burst, batch: options.batch, outstanding: Infinity };
  const { tally, published } = startLoad(harbor, receiver, load);
  const flooding = await bystander.during(published);
  const waiting = await bystander.during(drain(harbor, tally, [slow]));
  const seconds = (performance.now() - startedAt) / 1000;

  check(tally.arrived === options.burst, `${figure(tally.arrived)} of a burst arrived in ${figure(seconds)} s`);
  bystander.report("the workspace's faster webhook", flooding, waiting);
  await checkNoneFailed(harbor, [slow, fast]);
  checkFaults([tally.faults, flooding.faults, waiting.faults]);
  return { seconds, tally, usual: bystander.usual, flooding, waiting };
}

async function backlog(harbor: Harbor, receiver: Receiver) {
  const { backlogWebhooks: slow, healthyWebhooks: healthy = 0 } = options;
  const workspaces = await openWorkspaces(harbor, receiver, { count: 1, fanOut: slow + healthy });
  const { hooks } = workspaces[0]!;
  for (const hook of hooks.slice(0, slow)) hook.delayMs = BACKLOG_DELAY_MS;
  const others = await openWorkspaces(harbor, receiver, { count: 1 });
  const bystander = await startBystander(harbor, receiver, { workspaces: others });

  // Beyond the backlog itself: what will have arrived by the time that the probe ends.
  const arriving = slow * DEFAULT_CONCURRENCY * (1 + (options.probe * 1000) / BACKLOG_DELAY_MS) + healthy * HEALTHY_LAG;
  const full = new AbortController();
  const events = Math.ceil((2 * (options.backlog + arriving)) / slow);
  const { tally, published } = startLoad(harbor, receiver, {
    workspaces,
    events,
    outstanding: Infinity,
    signal: full.signal,
  });
  const watcher = setInterval(() => tally.outstanding >= options.backlog + arriving && full.abort(), 10);
  const flooding = await bystander.during(published.finally(() => clearInterval(watcher)));
  const waiting = await bystander.probe({ seconds: options.probe });
  const [held, peakMb] = [tally.outstanding, peakResidentMb(harbor.pid)];
  check(held >= options.backlog, `${figure(held)} deliveries were waiting`);
  check(peakMb < MOST_LOADED_MB, `${figure(peakMb)} MB at most (under ${MOST_LOADED_MB})`);
  bystander.report('another workspace', flooding, waiting);

  const exitCode = await harbor.service.stop();
  for (const hook of hooks) hook.delayMs = 0;
  const [left, startedAt] = [tally.outstanding, performance.now()];
  await harbor.service.restart();
  await tally.downTo(left - 1);
  const resumedS = (performance.now() - startedAt) / 1000;
  await drain(harbor, tally, hooks);
  const [drainedS, restartPeakMb] = [(performance.now() - startedAt) / 1000, peakResidentMb(harbor.pid)];
  check(
    exitCode === 0 && tally.outstanding === 0,
    `stopped with code ${exitCode} and ${figure(left)} waiting; restarted, it sent the first after ` +
      `${figure(resumedS, 1)} s and the last after ${figure(drainedS)} s`,
  );
  check(
    restartPeakMb < MOST_LOADED_MB,
    `${figure(restartPeakMb)} MB at most after the restart (under ${MOST_LOADED_MB})`,
  );
  await checkNoneFailed(harbor, hooks);
  checkFaults([tally.faults, flooding.faults, waiting.faults]);
  return { held, peakMb, resumedS, drainedS, restartPeakMb, tally, usual: bystander.usual, flooding, waiting };
}

async function responses(harbor: Harbor, receiver: Receiver) {
  const workspaces = await openWorkspaces(harbor, receiver, { count: 4 });
  const hooks = workspaces.flatMap((workspace) => workspace.hooks);
  for (const hook of hooks) hook.endless = true;
  const load = await measureWithMemory(harbor, receiver, { workspaces, seconds: 60, outstanding: 200 });
  console.log(`- ${figure(load.deliveries)} deliveries were answered with a body that never ends`);
  checkLoadedMemory(load);
  await checkNoneFailed(harbor, hooks);
  checkFaults([load.faults]);
  return load;
}

async function playAll(stack: Stack) {
  const results: Record<string, unknown> = {};
  for (const name of options.runs) {
    console.log(`### The ${name}\n`);
    results[name] = await scoped(async () => {
      const receiver = await startReceiver();
      return RUNS[name](await Harbor.start(stack, options.set), receiver);
    });
    console.log();
  }
  return results;
}

await run(options, () => onEachStack(options, playAll));

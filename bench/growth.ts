import { execFile } from 'node:child_process';
import { tmpdir } from 'node:os';
import { promisify } from 'node:util';
import { MAIN, type Stack } from '../test/support/service.js';
import { benchCommand, type CommonOptions, countUpTo, defer, run } from './support/command.js';
import { Harbor } from './support/harbor.js';
import { checkFaults, measure, sum } from './support/measure.js';
import { checkIdleMemory, checkLoadedMemory, measureWithMemory } from './support/memory.js';
import { chooseReads, RARE_EVENT, timeReads } from './support/reads.js';
import { type Receiver, startReceiver } from './support/receiver.js';
import { check, figure, median, progress, table, verdict } from './support/report.js';
import { reportStorage } from './support/storage.js';
import { onEachStack } from './support/stores.js';
import { EVENT, type Workspace } from './support/system.js';
import { newWorkspaceId } from './support/workspaces.js';

const SMALL = 1000;
const MOST_SLOWDOWN = 2;
const LEAST_REBUILD_SPEEDUP = 5;
const RESTARTS = 3;
/** At the default of 32 at once, one webhook would take several times as long to fill. */
const CONCURRENCY = 1000;

const options = benchCommand('bench:growth', 'Compares reads and a restart at 1,000 deliveries and at many more')
  .option('--deliveries <count>', 'the larger size', countUpTo(20_000_000), 1_000_000)
  .option('--soak', 'also judge memory, idle and through the fill, as bench:soak does')
  .option('--no-rebuild', 'leave the rebuild out')
  .parse()
  .opts<CommonOptions & { deliveries: number; soak?: boolean; rebuild: boolean }>();

/**
 * Publishes for about so many deliveries. Of each `period` events, one fails three times and becomes a dead letter,
 * and one fails once and recovers.
 */
async function fill(
  harbor: Harbor,
  receiver: Receiver,
  workspace: Workspace,
  size: number,
  period: number,
  event = EVENT,
) {
  const result = await measureWithMemory(harbor, receiver, {
    workspaces: [workspace],
    event,
    events: Math.round((size * period) / (period + 3)),
    batch: 100,
    outstanding: CONCURRENCY,
    answer: (number, attempt) => (number % period === 0 ? 500 : number % period === 1 && attempt === 1 ? 404 : 200),
  });
  // The last automatic retries are still to come, a second or so apart.
  await result.tally.quietFor(3000);
  await harbor.settle(workspace.hooks[0]!);
  return result;
}

/** From the start of the process until it has delivered an event and shows that in its views. */
async function timeRestart(harbor: Harbor, receiver: Receiver, workspace: Workspace): Promise<number> {
  const times = [];
  for (let round = 0; round < RESTARTS; round++) {
    await harbor.service.stop();
    const startedAt = performance.now();
    await harbor.service.restart();
    const { deliveries } = await measure(harbor, receiver, { workspaces: [workspace], events: 1 });
    if (deliveries !== 1) throw new Error('An event was not delivered after a restart.');
    times.push(performance.now() - startedAt);
  }
  return median(times);
}

async function timeRebuild({ service }: Harbor): Promise<number> {
  const startedAt = performance.now();
  const place = { env: service.env, cwd: tmpdir(), timeout: 3_600_000, maxBuffer: 2 ** 26 };
  const rebuilding = promisify(execFile)(process.execPath, [MAIN, 'rebuild'], place);
  defer(() => rebuilding.child.kill());
  await rebuilding;
  return (performance.now() - startedAt) / 1000;
}

async function grow(stack: Stack) {
  const receiver = await startReceiver();
  const harbor = await Harbor.start(stack, { WEBHOOK_CONCURRENCY: String(CONCURRENCY), ...options.set });
  const idleMb = options.soak && (await checkIdleMemory(harbor));
  const hook = receiver.newHook();
  const workspace = { id: newWorkspaceId(), hooks: [hook] };
  await harbor.register(workspace, () => ({ events: [EVENT, RARE_EVENT], auto_retry: { delays_s: [1, 1] } }));

  // So many failures at first that every list has a full page at both sizes.
  const fills = [];
  for (const event of [RARE_EVENT, EVENT]) fills.push(await fill(harbor, receiver, workspace, SMALL / 2, 12, event));
  const reads = await chooseReads(harbor, workspace);
  const timeAll = async () => {
    // The restart comes first, so that the reads meet an equally cold process at both sizes.
    const restart = { name: 'a restart', ms: await timeRestart(harbor, receiver, workspace), rows: NaN };
    return [...(await timeReads(harbor, hook, reads)), restart];
  };
  const small = await timeAll();
  const growth = await fill(harbor, receiver, workspace, Math.max(SMALL, options.deliveries - SMALL), 200);
  const large = await timeAll();

  const tallies = [...fills, growth].map(({ tally }) => tally);
  const deliveries = sum(tallies.map((tally) => tally.requests));
  if (options.soak) checkLoadedMemory(growth);
  checkFaults(tallies.map((tally) => tally.faults));
  console.log(`- filled at ${figure(growth.perSecond)} deliveries a second\n`);
  table(
    small.map(({ name, ms, rows }, place) => {
      const after = large[place]!;
      return {
        read: name,
        rows: Number.isNaN(rows) ? '' : `${rows}, ${after.rows}`,
        [`ms at ${figure(deliveries - growth.tally.requests)}`]: figure(ms, 2),
        [`ms at ${figure(deliveries)}`]: figure(after.ms, 2),
        ratio: figure(after.ms / ms, 2),
        [`at most ${MOST_SLOWDOWN}`]: verdict(after.ms <= ms * MOST_SLOWDOWN),
      };
    }),
  );

  await harbor.service.stop();
  const bytesPerDelivery = await reportStorage(harbor, deliveries);
  let rebuildPerSecond;
  if (options.rebuild) {
    progress('rebuilding');
    rebuildPerSecond = deliveries / (await timeRebuild(harbor));
    const speedup = rebuildPerSecond / growth.perSecond;
    check(
      speedup >= LEAST_REBUILD_SPEEDUP,
      `rebuilt at ${figure(rebuildPerSecond)} deliveries a second, ${figure(speedup, 1)} times the fill ` +
        `(at least ${LEAST_REBUILD_SPEEDUP})`,
    );
  }
  return { deliveries, idleMb, fill: growth, small, large, bytesPerDelivery, rebuildPerSecond };
}

await run(options, () => onEachStack(options, grow));

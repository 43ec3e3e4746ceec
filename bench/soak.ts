import { benchCommand, type CommonOptions, countUpTo, run, upTo } from './support/command.js';
import { Harbor } from './support/harbor.js';
import { checkFaults, cpuColumns } from './support/measure.js';
import { checkIdleMemory, checkLoadedMemory, measureWithMemory } from './support/memory.js';
import { startReceiver } from './support/receiver.js';
import { figure, table } from './support/report.js';
import { reportStorage } from './support/storage.js';
import { onEachStack } from './support/stores.js';
import { openWorkspaces } from './support/workspaces.js';

const options = benchCommand('bench:soak', "Watches the service's memory when idle, and through a long full load")
  .option('--minutes <number>', 'how long to publish', upTo(120), 10)
  .option('--fan-out <count>', 'webhooks in each workspace', countUpTo(100), 1)
  .parse()
  .opts<CommonOptions & { minutes: number; fanOut: number }>();

await run(options, () =>
  onEachStack(options, async (stack) => {
    const [receiver, harbor] = [await startReceiver(), await Harbor.start(stack, options.set)];
    const idleMb = await checkIdleMemory(harbor);
    const workspaces = await openWorkspaces(harbor, receiver, { fanOut: options.fanOut });
    const load = await measureWithMemory(harbor, receiver, { workspaces, seconds: options.minutes * 60 });
    checkLoadedMemory(load);
    checkFaults([load.faults]);
    await harbor.service.stop();
    const bytesPerDelivery = await reportStorage(harbor, load.deliveries);
    console.log();
    table([{ deliveries: figure(load.deliveries), 'per second': figure(load.perSecond), ...cpuColumns(load.cpu) }]);
    return { idleMb, load, bytesPerDelivery };
  }),
);

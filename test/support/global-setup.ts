import type * as Servers from './servers.js';

/** Shared with global-teardown.ts, which Jest loads into the same process. */
export const run = ((globalThis as any).linkharborTestRun ??= { servers: [], skips: [] }) as {
  servers: Servers.Server[];
  skips: string[];
};

export default async function globalSetup(): Promise<void> {
  // Jest's mapping of .js to .ts does not reach this file.
  const servers: typeof Servers = await import('./servers.ts' as string);
  const stores = [
    {
      name: 'EventStoreDB',
      variable: 'EVENTSTORE',
      bin: 'EVENTSTORE_BIN',
      find: servers.findEventStore,
      start: servers.startEventStore,
    },
    { name: 'MongoDB', variable: 'MONGODB', bin: 'MONGOD_BIN', find: servers.findMongo, start: servers.startMongo },
  ];
  await Promise.all(
    stores.map(async ({ name, variable, bin, find, start }) => {
      let url = process.env[`${variable}_URL`];
      // A service that a test starts must not take the server for its own.
      delete process.env[`${variable}_URL`];
      delete process.env[`TEST_${variable}_URL`];
      if (process.env.STACK === 'embedded') return void run.skips.push(`${name}, because STACK is embedded`);
      if (!url && find()) {
        const server = await start();
        run.servers.push(server);
        url = server.url;
      }
      if (!url)
        return void run.skips.push(`${name}, which was not found: put it on PATH, or set ${bin} or ${variable}_URL`);
      process.env[`TEST_${variable}_URL`] = url;
      if (!find()) run.skips.push(`a server of its own, since no program for ${name} was found: set ${bin}`);
    }),
  );
  run.skips = run.skips.map((skip) => `\n!!! SKIPPED: every test on ${skip}.\n`);
  process.stderr.write(run.skips.join(''));
}

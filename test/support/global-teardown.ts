import type { run as Run } from './global-setup.js';

export default async function globalTeardown(): Promise<void> {
  const run: typeof Run = (globalThis as any).linkharborTestRun;
  await Promise.all(run.servers.map((server) => server.stop()));
  process.stderr.write(run.skips.join(''));
}

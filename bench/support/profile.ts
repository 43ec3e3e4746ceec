import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import type { Profiler } from 'node:inspector';
import { join } from 'node:path';
import { Harbor } from './harbor.js';
import { figure } from './report.js';
import type { System } from './system.js';

export const PROFILE_OPTION = ['--cpu-prof <directory>', "profile the service's main thread in each round"] as const;

/** What the service needs in its environment before it can be profiled. */
export const profilerSettings = (directory: string | undefined) =>
  directory ? { NODE_OPTIONS: `--import ${new URL('profiler.mjs', import.meta.url).href}` } : {};

/** Given a directory, writes the service's profile for just this work, and a list of where the time went. */
export async function profiled<T>(system: System, directory: string | undefined, name: string, work: () => Promise<T>) {
  if (!directory || !(system instanceof Harbor)) return work();
  const toggle = () => {
    system.service.child.kill('SIGUSR2');
    return once(system.service.child, 'message', { signal: AbortSignal.timeout(60_000) });
  };
  await toggle();
  const result = await work();
  const [profile] = await toggle();
  mkdirSync(directory, { recursive: true });
  const file = join(directory, `${system.name}-${name}`);
  writeFileSync(`${file}.cpuprofile`, JSON.stringify(profile));
  writeFileSync(`${file}.txt`, hotSpots(profile));
  return result;
}

function hotSpots({ nodes, samples = [] }: Profiler.Profile): string {
  const frames = new Map(nodes.map(({ id, callFrame }) => [id, callFrame]));
  const fileOf = ({ url }: { url: string }) => url.replace(/^.*\/(node_modules|dist)\/(?=\w|@)/, (_, at) => `${at}/`);
  const top = (title: string, keyOf: (frame: (typeof nodes)[0]['callFrame']) => string) => {
    const counts = new Map<string, number>();
    for (const key of samples.map((id) => keyOf(frames.get(id)!))) counts.set(key, (counts.get(key) ?? 0) + 1);
    const lines = [...counts]
      .sort((a, b) => b[1] - a[1])
      .slice(0, 40)
      .map(([key, count]) => `${figure((100 * count) / samples.length, 1).padStart(5)}%  ${key}\n`);
    return `${title}\n${lines.join('')}\n`;
  };
  return (
    top('Self time by function', (frame) => `${frame.functionName} ${fileOf(frame)}:${frame.lineNumber + 1}`) +
    top('Self time by file', (frame) => fileOf(frame) || frame.functionName)
  );
}

import type { Position } from '../log/event-log.js';
import type { Progress } from '../views/rebuild.js';

const INTERVAL_MS = 2000;

export const counted = (count: number) => count.toLocaleString('en-US');

/** Announces a step through the log, and then prints a line now and then, which suits a file as well as a terminal. */
export function showProgress(step: string, head: Position): Progress {
  console.error(`${step} ...`);
  let first: Position | undefined;
  let shownAt = performance.now();
  return (count, position) => {
    // On a server that others use too, a log's positions begin anywhere.
    first ??= position;
    if (performance.now() - shownAt < INTERVAL_MS) return;
    shownAt = performance.now();
    const share = position < head ? (position - first) / (head - first) : 1;
    console.error(`  ${Math.floor(100 * share)}%, ${counted(count)} so far`);
  };
}

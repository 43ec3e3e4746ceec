import { setTimeout } from 'node:timers/promises';
import type { Batch } from '../../projections/batch.js';
import { OperatorError } from '../basics/operator-error.js';
import { type EventLog, type Position, START } from '../log/event-log.js';
import { gather } from './gather.js';
import type { Generations } from './generations.js';
import type { Views } from './view-store.js';

/** Running instances look at the pointer twice a second. */
const HANDOVER_MS = 2000;

export type Progress = (events: number, position: Position) => void;

/** Fills empty views with the whole log, and gives the number of events. */
export async function replayInto(views: Views, log: EventLog, progress: Progress): Promise<number> {
  let [position, count] = [START, 0];
  const write = async (batch: Batch) => {
    if (!(await batch.write(views, position))) throw new OperatorError('Something else wrote to the new views.');
    position = batch.last?.position ?? position;
    progress((count += batch.events), position);
  };
  // The second pass takes what arrived during the first.
  for (let pass = 0; pass < 2; pass++) {
    let writing: Promise<void> | undefined;
    for await (const batch of gather(log.replay(position))) {
      await writing;
      // The next batch is read meanwhile. A failure is met where this is awaited.
      (writing = write(batch)).catch(() => undefined);
    }
    await writing;
  }
  return count;
}

/** Builds a new generation beside the one in use, moves the pointer, and drops the rest. */
export async function rebuild(generations: Generations, log: EventLog, progress: Progress): Promise<number> {
  const { store } = generations;
  await generations.current();
  const outdated = new Set(await store.names());
  const next = generations.fresh();
  const count = await replayInto(await generations.open(next), log, progress);
  for (let switched = false; !switched;) {
    const current = await generations.current();
    if (current) outdated.add(current.name);
    switched = await store.switchTo(current?.name, next);
  }
  if (outdated.size > 0) await setTimeout(HANDOVER_MS);
  outdated.delete((await store.current())?.name ?? next.name);
  for (const name of outdated) await store.drop(name);
  return count;
}

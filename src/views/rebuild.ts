import { setTimeout } from 'node:timers/promises';
import { applyBatch } from '../../projections/apply.js';
import { OperatorError } from '../basics/operator-error.js';
import { type EventLog, type Position, START } from '../log/event-log.js';
import type { Generations } from './generations.js';
import type { Views } from './view-store.js';

/** Running instances look at the pointer twice a second. */
const HANDOVER_MS = 2000;

export type Progress = (events: number, position: Position) => void;

/** Fills empty views with the whole log, and gives the number of events. */
export async function replayInto(views: Views, log: EventLog, progress: Progress): Promise<number> {
  let [position, count] = [START, 0];
  // The second pass takes what arrived during the first.
  for (let pass = 0; pass < 2; pass++) {
    for await (const events of log.replay(position)) {
      if (!(await applyBatch(views, position, events)))
        throw new OperatorError('Something else wrote to the new views.');
      position = events.at(-1)?.position ?? position;
      progress((count += events.length), position);
    }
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

import fc from 'fast-check';
import { Batch } from '../../projections/batch.js';
import { START, type Stored } from '../../src/log/event-log.js';
import type { Views } from '../../src/views/view-store.js';

/** Each batch starts at one of the checkpoints so far, as that of a frozen or restarted instance does. */
export const batchScripts = (mostEvents: number) =>
  fc.array(fc.tuple(fc.nat(2), fc.integer({ min: 1, max: mostEvents })), { maxLength: 15, size: 'max' });

/** Writes the script's batches, and then all that is left. */
export async function projectInBatches(views: Views, events: Stored[], script: number[][]): Promise<void> {
  const checkpoints = [0];
  for (const [back, size] of [...script, [0, events.length]]) {
    const from = checkpoints.at(-1 - back) ?? 0;
    const batch = new Batch();
    batch.add(events.slice(from, from + size));
    if (await batch.write(views, events[from - 1]?.position ?? START)) checkpoints.push(from + batch.events);
  }
}

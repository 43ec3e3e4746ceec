import { OperatorError } from '../basics/operator-error.js';
import { hasKeyring, KEYRING_STREAM } from '../keys/open-keyring.js';
import { type EventLog, type Position, START } from '../log/event-log.js';
import type { Progress } from '../views/rebuild.js';
import { compareFeeds, compareStream, compareStreams, START_AFRESH } from './comparison.js';
import { markCopyBegun, markCopyChecked, markOriginalLeft, refuseLeftOriginal, unfinishedCopyOf } from './markers.js';
import { endOf, inGroups, isBlob, piecesOf } from './pieces.js';

export interface Migration {
  /** Nothing writes to it meanwhile. */
  original: EventLog;
  dataDirectory: string;
  logId: string;
  /** It keeps the order of overlapping appends. */
  copy: EventLog;
  /** Begins a step, and gives the function that hears of its progress through the original. */
  step: (name: string) => Progress;
}

/** Copies a log, or the rest of it after an interruption, and checks the copy. Gives the number of events. */
export async function migrate(migration: Migration): Promise<number> {
  const { original, copy, dataDirectory, logId, step } = migration;
  const after = await begin(migration);
  await copyEvents(migration, after, step('Copying events'));
  // The feed does not lead to this stream, which holds only blobs.
  const keys = await original.read(KEYRING_STREAM);
  if (!(await hasKeyring(copy))) await copy.appendTruncated(KEYRING_STREAM, keys[0]?.revision ?? 0, keys);

  const { count, position } = await compareFeeds(original, copy, step('Checking the order of events'));
  if (position !== (await original.head())) throw new OperatorError(`The copy lacks events. ${START_AFRESH}`);
  await compareStreams(original, copy, step('Checking streams'));
  await compareStream(copy, KEYRING_STREAM, keys);

  // In this order, a crash between the two leaves neither log fit to serve, and another run finishes the job.
  markOriginalLeft(dataDirectory);
  await markCopyChecked(copy, logId);
  return count;
}

/** Gives the position in the original up to which the copy is complete. */
async function begin({ original, copy, dataDirectory, logId, step }: Migration): Promise<Position> {
  const unfinished = await unfinishedCopyOf(copy);
  if (unfinished === logId) {
    return (await compareFeeds(original, copy, step('Checking what an earlier run copied'))).position;
  }
  refuseLeftOriginal(dataDirectory);
  if (unfinished !== undefined || (await hasKeyring(copy))) {
    throw new OperatorError(
      `EventStoreDB already holds a log under this prefix. Even one start of the service makes one. ${START_AFRESH}`,
    );
  }
  await markCopyBegun(copy, logId);
  return START;
}

async function copyEvents({ original, copy }: Migration, after: Position, progress: Progress): Promise<void> {
  let count = 0;
  for await (const group of inGroups(piecesOf(original, after))) {
    await Promise.all(
      group.map(({ stream, revision, opens, events }) =>
        opens ? copy.appendTruncated(stream, revision, events) : copy.append(stream, revision - 1, events),
      ),
    );
    count += group.flatMap(({ events }) => events).filter(({ data }) => !isBlob(data)).length;
    progress(count, endOf(group));
  }
}

import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { OperatorError } from '../basics/operator-error.js';
import { type EventLog, NO_STREAM } from '../log/event-log.js';
import { serviceOrigin, stamp } from '../log/origin.js';

// Two markers see to it that at most one of a migration's two logs can be served: one in the copy until it has been
// checked, and one beside the original from then on.

/** It holds blobs, which the feed leaves out, so the copy's history equals the original's. */
const STREAM = 'migration';

const farewellFile = (dataDirectory: string) => join(dataDirectory, 'migrated.txt');

function mark(copy: EventLog, revision: number, type: string, logId: string): Promise<void> {
  return copy.append(STREAM, revision, stamp([{ type, data: Buffer.from(logId) }], serviceOrigin(null), Date.now()));
}

export const markCopyBegun = (copy: EventLog, logId: string) => mark(copy, NO_STREAM, 'MigrationBegun', logId);

export const markCopyChecked = (copy: EventLog, logId: string) => mark(copy, 0, 'MigrationChecked', logId);

/** The id of the log that this one is an unfinished copy of, if it is one. */
export async function unfinishedCopyOf(log: EventLog): Promise<string | undefined> {
  const last = (await log.read(STREAM)).at(-1);
  return last?.type === 'MigrationBegun' ? (last.data as Buffer).toString() : undefined;
}

export function markOriginalLeft(dataDirectory: string): void {
  const text = `This log was copied into EventStoreDB at ${new Date().toISOString()}.\nIt is not served while this file exists.\n`;
  writeFileSync(farewellFile(dataDirectory), text, { flush: true });
}

export function refuseLeftOriginal(dataDirectory: string): void {
  if (!existsSync(farewellFile(dataDirectory))) return;
  throw new OperatorError(
    `The log in ${dataDirectory} has been migrated to EventStoreDB. Serve it from there, with EVENTSTORE_URL. ` +
      'To go back to this copy, which lacks all that has happened since and sends again what was waiting, ' +
      `stop every instance and delete ${farewellFile(dataDirectory)}.`,
  );
}

export async function refuseUnfinishedCopy(log: EventLog): Promise<void> {
  if ((await unfinishedCopyOf(log)) === undefined) return;
  throw new OperatorError(
    'A migration into this log has not finished. Run migrate again: it goes on where it stopped.',
  );
}

import { claimDataDirectory, openLog } from '../app/stores.js';
import { OperatorError } from '../basics/operator-error.js';
import { readKeyring } from '../keys/open-keyring.js';
import { type EventLog, LogUnavailable, RevisionConflict } from '../log/event-log.js';
import { migrate } from '../migration/migrate.js';
import { credentialsFile, findCredentials } from '../settings/credentials.js';
import { loadSettings, readEnvFile } from '../settings/environment.js';
import type { GivenSettings } from '../settings/settings.js';
import { counted, showProgress } from './progress.js';

export async function migrateLog(): Promise<void> {
  const embedded = loadSettings({ EVENTSTORE_URL: undefined });
  const original = await openLog(embedded, { readOnly: true });
  // Held until the process ends, so that the service can neither be running nor start.
  await claimDataDirectory(embedded);
  const { MASTER_KEY = [], ADMIN_TOKEN } = findCredentials(embedded);
  const logId = await identify(original, embedded, MASTER_KEY);
  const target = loadSettings({ MASTER_KEY: MASTER_KEY.join(), ADMIN_TOKEN: ADMIN_TOKEN?.join() });
  if (!target.EVENTSTORE_URL) throw new OperatorError('EVENTSTORE_URL must name the server to copy the log into.');

  const copy = await openLog(target, { ordered: true });
  const head = await original.head();
  const step = (name: string) => showProgress(name, head);
  try {
    const count = await migrate({ original, copy, logId, dataDirectory: embedded.DATA_DIR, step });
    console.log(`Copied and checked ${counted(count)} events.

Now start the service with EVENTSTORE_URL, and with MASTER_KEY and ADMIN_TOKEN set as they were before.
${whereCredentialsAre(embedded)}
The log in ${embedded.DATA_DIR} will no longer be served, and erasures no longer reach it.
Delete it once you have kept the master key and trust the new log.`);
  } catch (error) {
    if (!(error instanceof LogUnavailable || error instanceof RevisionConflict)) throw error;
    throw new OperatorError(`The migration has stopped. ${error.message}
Nothing is lost, and an unfinished copy is never served. Run migrate again: it goes on where it stopped.`);
  } finally {
    await Promise.all([original.close(), copy.close()]);
  }
}

const whereCredentialsAre = (settings: GivenSettings) =>
  readEnvFile(credentialsFile(settings)).MASTER_KEY
    ? `The embedded service kept its generated credentials in ${credentialsFile(settings)}`
    : 'The embedded service took its master key from its environment or its .env file.';

/** Someone who has just set up the new stack is likely to have made a new key for it. */
async function identify(log: EventLog, settings: GivenSettings, masterKeys: string[]): Promise<string> {
  try {
    return (await readKeyring(log, masterKeys)).logId;
  } catch (error) {
    if (!(error instanceof OperatorError)) throw error;
    throw new OperatorError(`${error.message}\nA migration keeps the master key. ${whereCredentialsAre(settings)}`);
  }
}

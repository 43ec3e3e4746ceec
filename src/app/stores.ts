import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { OperatorError } from '../basics/operator-error.js';
import { readKeyring } from '../keys/open-keyring.js';
import type { EventLog } from '../log/event-log.js';
import { refuseUnfinishedCopy } from '../migration/markers.js';
import { findCredentials } from '../settings/credentials.js';
import type { GivenSettings } from '../settings/settings.js';
import { Generations } from '../views/generations.js';
import type { ViewStore } from '../views/view-store.js';

// Adapters are loaded when chosen: the drivers of the others would cost start-up time and memory for nothing.

async function blaming<T>(setting: keyof GivenSettings, open: () => T | Promise<T>): Promise<T> {
  try {
    return await open();
  } catch (error) {
    throw new OperatorError(`${setting} cannot be used. ${(error as Error).message}`);
  }
}

/** Takes the data directory for this process, if any store lives there. Gives the function that frees it. */
export async function claimDataDirectory({
  DATA_DIR,
  EVENTSTORE_URL,
  MONGODB_URL,
}: GivenSettings): Promise<() => void> {
  if (EVENTSTORE_URL && MONGODB_URL) return () => undefined;
  const { lockDirectory } = await import('../stores/sqlite/lock.js');
  return blaming('DATA_DIR', () => {
    mkdirSync(DATA_DIR, { recursive: true, mode: 0o700 });
    return lockDirectory(DATA_DIR);
  });
}

export async function openLog(settings: GivenSettings, { readOnly = false, ordered = false } = {}): Promise<EventLog> {
  if (settings.EVENTSTORE_URL) {
    const { EventStoreLog } = await import('../stores/eventstore/eventstore-log.js');
    const { EVENTSTORE_URL: url, EVENTSTORE_PREFIX: prefix } = settings;
    return blaming('EVENTSTORE_URL', () => new EventStoreLog(url, { prefix, ordered }));
  }
  const file = join(settings.DATA_DIR, 'log.sqlite');
  if (readOnly && !existsSync(file)) {
    throw new OperatorError(`There is no log in ${settings.DATA_DIR}. Check DATA_DIR and EVENTSTORE_URL.`);
  }
  const { SqliteLog } = await import('../stores/sqlite/sqlite-log.js');
  return blaming('DATA_DIR', () => new SqliteLog(file, { readOnly }));
}

export async function openViewStore(
  { MONGODB_URL, DATA_DIR }: GivenSettings,
  { threaded = false } = {},
): Promise<ViewStore> {
  if (MONGODB_URL) {
    const { MongoViewStore } = await import('../stores/mongodb/mongo-views.js');
    return blaming('MONGODB_URL', () => new MongoViewStore(MONGODB_URL));
  }
  const directory = join(DATA_DIR, 'views');
  return blaming<ViewStore>('DATA_DIR', async () =>
    threaded
      ? (await import('../stores/sqlite/threaded-views.js')).ThreadedViewStore.start(directory)
      : new (await import('../stores/sqlite/sqlite-views.js')).SqliteViewStore(directory),
  );
}

/** The stores for a command that reads the log, beside a running service or without one. */
export async function openStoresBeside(settings: GivenSettings) {
  const log = await openLog(settings, { readOnly: true });
  try {
    await refuseUnfinishedCopy(log);
    const keyring = await readKeyring(log, findCredentials(settings).MASTER_KEY ?? []);
    const store = await openViewStore(settings);
    const close = () => Promise.all([log.close(), store.close()]);
    return { log, keyring, generations: new Generations(store, log, keyring.logId), close };
  } catch (error) {
    await log.close();
    throw error;
  }
}

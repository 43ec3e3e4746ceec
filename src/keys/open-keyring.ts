import { randomBytes } from 'node:crypto';
import { OperatorError } from '../basics/operator-error.js';
import { type EventLog, type Fact, NO_STREAM, RevisionConflict, type Stored } from '../log/event-log.js';
import { serviceOrigin, stamp } from '../log/origin.js';
import { Keyring } from './keyring.js';
import { seal, unseal } from './sealing.js';

export const KEYRING_STREAM = 'keyring';

/** The wrapped key is a blob, so that a retired master key's copy can be truncated away. */
export type KeyringEvent = Fact<'DataKeyWrapped', Buffer>;

async function readWrappedKey(log: EventLog) {
  return (await log.read(KEYRING_STREAM)).at(-1) as Stored<KeyringEvent> | undefined;
}

function unwrap(wrapped: Buffer, masterKeys: string[]) {
  for (const masterKey of masterKeys) {
    try {
      return { dataKey: unseal(Buffer.from(masterKey, 'hex'), wrapped), current: masterKey === masterKeys[0] };
    } catch {
      // Another of the listed keys may fit.
    }
  }
  throw new OperatorError(
    'MASTER_KEY does not open this log. Set the key that the log was last opened with. ' +
      'To change keys, list the new one and then the old one, with a comma.',
  );
}

export const hasKeyring = async (log: EventLog) => (await readWrappedKey(log)) !== undefined;

/** Opens the keyring without writing to the log. */
export async function readKeyring(log: EventLog, masterKeys: string[]): Promise<Keyring> {
  const wrapped = await readWrappedKey(log);
  if (!wrapped) throw new OperatorError('The log is empty. Check DATA_DIR and EVENTSTORE_URL.');
  return new Keyring(unwrap(wrapped.data, masterKeys).dataKey);
}

/** Makes the data key for a new log, and wraps it again when the first of the master keys is a new one. */
export async function openKeyring(log: EventLog, masterKeys: string[]): Promise<Keyring> {
  const wrapped = await readWrappedKey(log);
  const { dataKey, current } = wrapped
    ? unwrap(wrapped.data, masterKeys)
    : { dataKey: randomBytes(32), current: false };
  if (wrapped && current) {
    if (wrapped.revision > 0) await log.truncate(KEYRING_STREAM, wrapped.revision);
    return new Keyring(dataKey);
  }
  const event = { type: 'DataKeyWrapped', data: seal(Buffer.from(masterKeys[0] ?? '', 'hex'), dataKey) };
  const at = Math.max(Date.now(), wrapped?.meta.at ?? 0);
  try {
    await log.append(KEYRING_STREAM, wrapped?.revision ?? NO_STREAM, stamp([event], serviceOrigin(null), at));
  } catch (error) {
    // Another instance started at the same moment, and its key counts.
    if (!(error instanceof RevisionConflict)) throw error;
  }
  return openKeyring(log, masterKeys);
}

import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import Database from 'better-sqlite3';

export type Connection = Database.Database;

export interface Layout {
  version: number;
  schema: string;
  synchronous: 'FULL' | 'NORMAL';
}

/** SQLite would create the file for all to read. It gives the files beside it the same mode as this one. */
export function createPrivately(file: string): void {
  // Closing any descriptor of a file drops this process's locks on it, so an existing file is left alone.
  if (existsSync(file)) return;
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(file, '', { flag: 'a', mode: 0o600 });
}

export function openDatabase(file: string, layout: Layout, readOnly = false): Connection {
  if (!readOnly) createPrivately(file);
  let db: Connection | undefined;
  try {
    db = new Database(file, { readonly: readOnly, fileMustExist: true, timeout: 2000 });
    prepare(db, layout);
    return db;
  } catch (cause) {
    db?.close();
    const error = new Error(`Cannot open ${file}: ${(cause as Error).message}`, { cause });
    throw Object.assign(error, { code: sqliteCode(cause) });
  }
}

function prepare(db: Connection, { version, schema, synchronous }: Layout): void {
  const found = () => db.pragma('user_version', { simple: true }) as number;
  if (found() > version) {
    throw new Error(`it was written by a newer release (format ${found()}; this one reads ${version}). Upgrade.`);
  }
  if (db.readonly) return;
  db.pragma('journal_mode = WAL');
  db.pragma(`synchronous = ${synchronous}`);
  // Plain fsync on macOS stops at the drive's cache.
  db.pragma('fullfsync = ON');
  // Copying the write-ahead log back blocks this thread. Done rarely, it copies a busy page once for many commits.
  db.pragma('wal_autocheckpoint = 10000');
  db.pragma(`journal_size_limit = ${64 * 2 ** 20}`);
  if (found() > 0) return;
  db.transaction(() => {
    if (found() === 0) db.exec(`${schema}; PRAGMA user_version = ${version}`);
  }).immediate();
}

export const sqliteCode = (error: unknown): string | undefined =>
  /^SQLITE_[A-Z]+/.exec(String((error as { code?: unknown }).code))?.[0];

/** Runs synchronous work for a port, which speaks in promises and names a failing store with an error of its own. */
export function settle<T>(work: () => T, unavailable: (cause: Error) => Error): Promise<T> {
  try {
    return Promise.resolve(work());
  } catch (thrown) {
    const error = thrown as Error;
    return Promise.reject(sqliteCode(error) || 'syscall' in error ? unavailable(error) : error);
  }
}

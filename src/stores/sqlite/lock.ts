import { join } from 'node:path';
import Database from 'better-sqlite3';
import { type Connection, createPrivately, sqliteCode } from './database.js';

/** A connection that is garbage collected gives up its lock. */
const held = new Set<Connection>();

/** Takes a directory for this process, until the returned function is called or the process ends in any way. */
export function lockDirectory(directory: string): () => void {
  const file = join(directory, 'lock');
  createPrivately(file);
  const db = new Database(file, { timeout: 0 });
  try {
    db.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
  } catch (cause) {
    db.close();
    if (sqliteCode(cause) !== 'SQLITE_BUSY') throw cause;
    throw new Error(`Another process is using the data directory ${directory}. Stop it, or use another directory.`, {
      cause,
    });
  }
  held.add(db);
  return () => {
    held.delete(db);
    db.close();
  };
}

import { closeSync, fdatasync, openSync } from 'node:fs';

/**
 * Syncs a database's write-ahead log on the thread pool. That makes a commit as durable as `synchronous = FULL` does,
 * which would stop the whole process for as long as the disk takes. SQLite holds no lock on this file.
 */
export class WalSync {
  /** Never rejects. */
  syncing: Promise<unknown> | undefined;
  private descriptor: number | undefined;

  constructor(
    private readonly database: string,
    private readonly unavailable: (cause: Error) => Error,
  ) {}

  /** `ended` runs before anyone who waits for `syncing`, whether the sync succeeded or not. */
  sync(ended: () => unknown): Promise<void> {
    // The file stays the same for as long as this process has the database open.
    const descriptor = (this.descriptor ??= openSync(`${this.database}-wal`, 'r+'));
    const synced = new Promise<void>((resolve, reject) => {
      fdatasync(descriptor, (error) => {
        this.syncing = undefined;
        ended();
        if (error) reject(this.unavailable(error));
        else resolve();
      });
    });
    this.syncing = synced.catch(() => undefined);
    return synced;
  }

  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.descriptor = undefined;
  }
}

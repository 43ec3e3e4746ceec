import { type Db, MongoClient } from 'mongodb';
import { ViewsUnavailable } from '../../views/view-store.js';
import { within } from '../../basics/within.js';

const DEADLINE_MS = 4000;

export const DUPLICATE_KEY = 11000;
const AUTHENTICATION_FAILED = 18;

export const codeOf = (error: unknown): unknown => (error as { code?: unknown }).code;

/** A database that is connected on first use, and whose failures are the port's. */
export class MongoDatabase {
  private readonly client: MongoClient;
  private readonly name: string | undefined;
  private connected?: Promise<Db>;

  constructor(url: string) {
    try {
      this.client = new MongoClient(url.trim(), {
        // The driver has no deadline for a whole call. These free what a call that we gave up on still holds.
        socketTimeoutMS: 10_000,
        waitQueueTimeoutMS: DEADLINE_MS,
        serverSelectionTimeoutMS: 1500,
        connectTimeoutMS: 3000,
        heartbeatFrequencyMS: 2000,
        readPreference: 'primary',
      });
    } catch (error) {
      // Some of the driver's messages quote the URL, so neither they nor the error itself may travel on.
      const reason = (error as Error).message.replace(/mongodb(\+srv)?:\/\/\S*@.*/s, 'the URL');
      throw new Error(`The MongoDB URL cannot be used: ${reason}`);
    }
    this.name = /^[^/]*\/\/[^/?]*\/[^?]/.test(url.trim()) ? undefined : 'linkharbor';
  }

  async run<T>(work: (db: Db) => Promise<T>): Promise<T> {
    try {
      const done = this.connect().then(work);
      return await within(DEADLINE_MS, done, () => new ViewsUnavailable('MongoDB did not answer in time'));
    } catch (cause) {
      if (cause instanceof ViewsUnavailable) throw cause;
      if (codeOf(cause) === AUTHENTICATION_FAILED) {
        throw new ViewsUnavailable('MongoDB refused the user name or password. Check authSource too.');
      }
      throw new ViewsUnavailable(`MongoDB is unavailable: ${(cause as Error).message}`, { cause });
    }
  }

  async close(): Promise<void> {
    const connecting = this.connected;
    this.connected = Promise.reject(new ViewsUnavailable('The views are closed'));
    this.connected.catch(() => undefined);
    // A connection that came about after the close would keep the process alive.
    await connecting?.catch(() => undefined);
    await this.client.close();
  }

  /** The driver mends a connection that it once had, but gives up for good on a first one that it made by itself. */
  private connect(): Promise<Db> {
    if (this.connected) return this.connected;
    const connected = this.open();
    connected.catch(() => {
      if (this.connected === connected) this.connected = undefined;
    });
    return (this.connected = connected);
  }

  /**
   * Rows must outlast a crash or an election, or the next server would accept the checkpoint that follows them.
   * A standalone server that is asked for a majority answers before its journal is synced, so it is asked for less.
   */
  private async open(): Promise<Db> {
    await this.client.connect();
    const hello = await this.client.db('admin').command({ hello: 1 });
    const standalone = !hello.setName && hello.msg !== 'isdbgrid';
    return this.client.db(this.name, { writeConcern: { w: standalone ? 1 : 'majority', journal: true } });
  }
}

import { randomBytes } from 'node:crypto';
import { TABLES, VIEWS_VERSION } from '../../projections/all.js';
import { fingerprint } from '../../projections/batch.js';
import { OperatorError } from '../basics/operator-error.js';
import { type EventLog, START } from '../log/event-log.js';
import type { Generation, Views, ViewStore } from './view-store.js';

/** Decides which generation of the views belongs to this log and this version. */
export class Generations {
  constructor(
    readonly store: ViewStore,
    private readonly log: EventLog,
    private readonly logId: string,
  ) {}

  /** The generation in use. Throws if it is another log's, which must be neither read nor replaced. */
  async current(): Promise<Generation | undefined> {
    const current = await this.store.current();
    if (current && (current.logId !== this.logId || (current.sharedLog && !this.log.shared))) {
      throw new OperatorError(
        `These views were built from another log${current.sharedLog ? ', in EventStoreDB' : ''}. ` +
          'Check EVENTSTORE_URL, EVENTSTORE_PREFIX and DATA_DIR. If this log is the right one, ' +
          'name an empty database in MONGODB_URL, or with embedded views delete the "views" folder in DATA_DIR.',
      );
    }
    return current;
  }

  fresh(): Generation {
    const name = `${this.logId.slice(0, 12)}_v${VIEWS_VERSION}_${randomBytes(4).toString('hex')}`;
    return { name, logId: this.logId, sharedLog: this.log.shared, version: VIEWS_VERSION };
  }

  open({ name }: Generation): Promise<Views> {
    return this.store.open(name, TABLES);
  }

  /** Why a generation has to be replaced, if it does. */
  async flaw(generation: Generation): Promise<string | undefined> {
    if (generation.version !== VIEWS_VERSION) return 'they are of another version';
    if (generation.sharedLog !== this.log.shared) return 'the log has been migrated';
    const { position, event } = await (await this.open(generation)).checkpoint();
    if (position === START) return undefined;
    const stored = await this.log.readAt(position);
    return stored && fingerprint(stored) === event ? undefined : 'they are ahead of the log';
  }
}

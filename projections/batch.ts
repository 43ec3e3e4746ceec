import type { Position, Stored } from '../src/log/event-log.js';
import type { Views } from '../src/views/view-store.js';
import { PROJECTIONS } from './all.js';
import type { Change, ViewTable } from './projection.js';
import { TableChanges } from './table-changes.js';

/** These bound the memory that it takes to write a batch. One published event makes a row for each webhook. */
const MOST = { rows: 8000, events: 24_000 };

/** Tells an event from whatever a restored log may hold at the same position. */
export const fingerprint = ({ stream, revision, meta }: Stored) => `${stream}@${revision}@${meta.at}`;

/**
 * Events that follow each other in the feed, folded into one write for each row. It keeps the rows and lets the events
 * go, which spares the garbage collector from moving them.
 */
export class Batch {
  events = 0;
  last: Stored | undefined;
  private rows = 0;
  private readonly tables = new Map<ViewTable, TableChanges>();
  private readonly folds = PROJECTIONS.map((projection) => projection.begin((change) => this.change(change)));

  get full(): boolean {
    return this.rows >= MOST.rows || this.events >= MOST.events;
  }

  /** Gives back the events that did not fit. */
  add(events: readonly Stored[]): Stored[] {
    let taken = 0;
    for (const event of events) {
      if (this.full) break;
      for (const fold of this.folds) fold.see(event);
      this.last = event;
      this.events++;
      taken++;
    }
    return events.slice(taken);
  }

  /**
   * Writes the rows, and then moves the checkpoint on from `from`. False means that someone else has moved it.
   * The rows do no harm then, since no row goes back to an older position.
   */
  async write(views: Views, from: Position): Promise<boolean> {
    if (!this.last) return true;
    for (const fold of this.folds) fold.end?.();
    await Promise.all(Array.from(this.tables.values(), (changes) => changes.write(views)));
    return views.advance(from, { position: this.last.position, event: fingerprint(this.last) });
  }

  private change(change: Change): void {
    let changes = this.tables.get(change.table);
    if (!changes) this.tables.set(change.table, (changes = new TableChanges(change.table)));
    this.rows -= changes.size;
    changes.add(change);
    this.rows += changes.size;
  }
}

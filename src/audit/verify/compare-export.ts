import Denque from 'denque';
import type { OpenExport } from '../export/export-reader.js';
import type { ExportedEvent } from '../export/format.js';
import { type Place, placeOfEvent, type Report } from './findings.js';

/** How far to look for the place where the two agree again. A longer gap is still found, and described less well. */
const LOOK_AHEAD = 1000;

/** An event may reach the log this long after its time, by a slow append or another instance's clock. */
const LATENESS_MS = 5 * 60_000;

const same = (a: Place, b: Place) => a.revision === b.revision && a.stream === b.stream;
const keyOf = ({ stream, revision }: Place) => `${revision} ${stream}`;

/** Checks that today's log begins with the events of an earlier export, unchanged and in their order. */
export class ExportComparison {
  private readonly ahead = new Denque<ExportedEvent>();
  /** The export's events that the log did not have where they belong. */
  private readonly missed = new Map<string, Place>();
  private readonly settledAt: string;

  constructor(
    private readonly earlier: OpenExport,
    private readonly report: Report,
  ) {
    this.settledAt = new Date(Date.parse(earlier.header.created_at) - LATENESS_MS).toISOString();
  }

  async take(events: readonly ExportedEvent[]): Promise<void> {
    const { from, to } = this.earlier.header;
    while (this.ahead.length < events.length + LOOK_AHEAD && (await this.readOn()));
    for (const event of events) if (event.at >= (from ?? event.at) && event.at <= (to ?? event.at)) this.match(event);
  }

  async end(): Promise<void> {
    const removed = (event: Place) =>
      this.report('event_removed', placeOfEvent(event), 'The export has this event, and the log no longer does.');
    this.missed.forEach(removed);
    do this.ahead.splice(0, this.ahead.length)?.forEach(removed);
    while (await this.readOn());
  }

  private match(event: ExportedEvent): void {
    const report = (code: string, message: string) => this.report(code, placeOfEvent(event), message);
    if (this.missed.size > 0 && this.missed.delete(keyOf(event))) {
      report('event_moved', 'This event stands later in the log than it does in the export.');
      return;
    }
    const exported = this.skipTo(event);
    if (exported) {
      if (exported.digest !== event.digest) report('event_changed', 'This event has changed since the export.');
    } else if (!this.ahead.isEmpty()) {
      report('event_inserted', "This event stands among the export's events, and the export does not have it.");
    } else if (event.at < this.settledAt) {
      report('event_backdated', `This event was added after the export, yet is dated ${event.at}, well before it.`);
    }
  }

  private skipTo(event: Place): ExportedEvent | undefined {
    for (let place = 0; place < Math.min(this.ahead.length, LOOK_AHEAD); place++) {
      if (!same(this.ahead.peekAt(place) as Place, event)) continue;
      for (let skipped = 0; skipped < place; skipped++) {
        const { stream, revision, position } = this.ahead.shift() as Place;
        this.missed.set(keyOf({ stream, revision, position }), { stream, revision, position });
      }
      return this.ahead.shift();
    }
    return undefined;
  }

  private async readOn(): Promise<boolean> {
    const piece = await this.earlier.pieces.next();
    if (!piece.done) for (const event of piece.value.events) this.ahead.push(event);
    return !piece.done;
  }
}

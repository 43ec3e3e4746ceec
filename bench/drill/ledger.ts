import { type EventLog, type Position, START, type Stored } from '../../src/log/event-log.js';
import { deliveryId, eventIdOf, publicationStream } from '../../src/publications/ids.js';
import type { PublicationEvent } from '../../src/publications/publication-events.js';
import { Tally } from './tally.js';

interface Entry {
  createdAt: number;
  finishedAt?: number;
  retryPromised?: boolean;
}

/** What the log says about each delivery. It is kept apart from the service's own backlog, which is on trial. */
export class Ledger {
  readonly deliveries = new Map<string, Entry>();
  readonly events = new Set<string>();
  /** How many deliveries failed with each code. */
  readonly failures = new Tally<string>();
  deadLetters = 0;
  private position: Position = START;

  constructor(private readonly log: EventLog) {}

  /** Reads on, and gives the deliveries that lack a result or the retry that they announced. */
  async unfinished(): Promise<string[]> {
    for await (const batch of this.log.replay(this.position)) {
      for (const event of batch) this.apply(event as Stored<PublicationEvent>);
    }
    return [...this.deliveries].filter(([, entry]) => !entry.finishedAt || entry.retryPromised).map(([id]) => id);
  }

  /** How long it took until all that was unfinished at a moment had its result. */
  recoveryMs(moment: number): number {
    let last = moment;
    for (const { createdAt, finishedAt = Infinity } of this.deliveries.values()) {
      if (createdAt <= moment) last = Math.max(last, finishedAt);
    }
    return last - moment;
  }

  async storyOf(id: string): Promise<string> {
    const events = await this.log.read(publicationStream(eventIdOf(id)));
    const lines = events.map(({ type, meta, data }) => {
      const { delivery_id, claim, error } = data as Record<string, unknown>;
      return [' ', new Date(meta.at).toISOString(), type, delivery_id, claim, error].join(' ');
    });
    return [`The story of ${id}:`, ...lines].join('\n');
  }

  private apply({ type, data, meta: { at }, position }: Stored<PublicationEvent>): void {
    this.position = position;
    const amend = (id: string, change: Partial<Entry>) => Object.assign(this.deliveries.get(id)!, change);
    if (type === 'EventPublished') {
      this.events.add(data.event_id);
      data.webhook_ids.forEach((_, place) =>
        this.deliveries.set(deliveryId(data.event_id, place, 1), { createdAt: at }),
      );
    }
    if (type === 'RedeliveryRequested') this.deliveries.set(data.delivery_id, { createdAt: at });
    if (type === 'DeliverySucceeded') amend(data.delivery_id, { finishedAt: at });
    if (type === 'DeliveryFailed') amend(data.delivery_id, { finishedAt: at, retryPromised: data.retry_at !== null });
    if (type === 'RetryCameDue' || type === 'RetryCancelled') amend(data.delivery_id, { retryPromised: false });
    if (type === 'DeliveryFailed') this.failures.add(data.error);
    if (type === 'DeadLettered') this.deadLetters++;
  }
}

import { type EventLog, type Position, START, type Stored } from '../../src/log/event-log.js';
import { deliveryId } from '../../src/publications/ids.js';
import type { PublicationEvent } from '../../src/publications/publication-events.js';

interface Entry {
  createdAt: number;
  finishedAt?: number;
  retryPromised?: boolean;
}

/** What the log says about each delivery. It is kept apart from the service's own backlog, which is on trial. */
export class Ledger {
  readonly deliveries = new Map<string, Entry>();
  readonly events = new Set<string>();
  deadLetters = 0;
  private position: Position = START;

  constructor(private readonly log: EventLog) {}

  /** Reads on, and counts the deliveries that lack a result or the retry that they announced. */
  async unfinished(): Promise<number> {
    for await (const batch of this.log.replay(this.position)) {
      for (const event of batch) this.apply(event as Stored<PublicationEvent>);
    }
    return [...this.deliveries.values()].filter((entry) => !entry.finishedAt || entry.retryPromised).length;
  }

  /** How long it took until all that was unfinished at a moment had its result. */
  recoveryMs(moment: number): number {
    let last = moment;
    for (const { createdAt, finishedAt = Infinity } of this.deliveries.values()) {
      if (createdAt <= moment) last = Math.max(last, finishedAt);
    }
    return last - moment;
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
    if (type === 'DeadLettered') this.deadLetters++;
  }
}

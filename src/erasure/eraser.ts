import { Injectable } from '@nestjs/common';
import type { Decision } from '../log/decider.js';
import { EventLog, type Origin } from '../log/event-log.js';
import { publicationStream } from '../publications/ids.js';
import type { PublicationEvent } from '../publications/publication-events.js';
import type { Publication } from '../publications/publication.js';
import { Publications } from '../publications/publications.js';

/** The payload is the first event of its stream. */
const AFTER_PAYLOAD = 1;

/** Enough to share the disk's syncs, and few enough to leave room for deliveries. */
const AT_ONCE = 200;

/** Works through many payloads, a group at a time. */
export async function inGroups<Item>(items: readonly Item[], work: (item: Item) => Promise<unknown>): Promise<void> {
  for (let at = 0; at < items.length; at += AT_ONCE) await Promise.all(items.slice(at, at + AT_ONCE).map(work));
}

/** An erasure's two steps: the event, which every reader obeys, and then the removal of the bytes. */
@Injectable()
export class Eraser {
  constructor(
    private readonly publications: Publications,
    private readonly log: EventLog,
  ) {}

  /** Gives whether the payload is gone, by this call or an earlier one. */
  async erase(eventId: string, origin: Origin, decide: Decision<Publication, PublicationEvent>): Promise<boolean> {
    const { state } = await this.publications.change(eventId, origin, decide);
    if (state.erased) await this.removeBytes(eventId);
    return state.erased;
  }

  removeBytes(eventId: string): Promise<void> {
    return this.log.truncate(publicationStream(eventId), AFTER_PAYLOAD);
  }
}

import { EventEmitter } from 'node:events';
import { Injectable } from '@nestjs/common';
import { Dispatcher } from '../dispatch/dispatcher.js';
import type { Endpoint } from '../dispatch/endpoints.js';
import { newJob } from '../dispatch/job.js';
import type { WorkspaceOrigin } from '../log/event-log.js';
import { publish } from '../publications/delivery-decisions.js';
import { deliveryId } from '../publications/ids.js';
import { PayloadVault } from '../publications/payload-vault.js';
import type { Publication } from '../publications/publication.js';
import { Publications } from '../publications/publications.js';

/** With the largest payload, this many claims still fit EventStoreDB's 1 MiB. The others are claimed on their turn. */
const MOST_RIDING_CLAIMS = 100;

export interface NewEvent {
  id: string;
  event: string;
  payload: Buffer;
  endpoints: readonly Endpoint[];
  urgent: boolean;
}

/** Writes an event with its fan-out, and hands the deliveries over. Host events, tests and alerts all start here. */
@Injectable()
export class Publisher extends EventEmitter<{ published: [event: string] }> {
  constructor(
    private readonly publications: Publications,
    private readonly vault: PayloadVault,
    private readonly dispatcher: Dispatcher,
  ) {
    super();
  }

  /** If the id has been published before, nothing is written or sent, and the state is the earlier event's. */
  async publish(origin: WorkspaceOrigin, newEvent: NewEvent): Promise<{ state: Publication; repeated: boolean }> {
    const { id, event, endpoints, urgent } = newEvent;
    const { dispatcher } = this;
    const payload = this.vault.seal(id, newEvent.payload);
    const published = {
      event_id: id,
      event,
      webhook_ids: endpoints.map((endpoint) => endpoint.id),
      payload_bytes: payload.bytes.length,
      payload_digest: payload.digest,
    };
    // Where a sender is free, the claim rides in this append and saves one of its own.
    const fanOut = endpoints.map((endpoint, place) => {
      const job = newJob(deliveryId(id, place, 1), origin.workspace, endpoint.id, payload.bytes.length, { urgent });
      return { job, endpoint, riding: place < MOST_RIDING_CLAIMS && dispatcher.reserve(job, endpoint.ratePerS) };
    });
    const starting = fanOut.map(({ endpoint, riding }) => (riding ? endpoint.revision : undefined));

    let written: Publication | undefined;
    try {
      const decide = (state: Publication) => publish(state, published, payload.sealed, starting);
      const { state, events } = await this.publications.change(id, origin, decide, true);
      if (events.length > 0) written = state;
      return { state, repeated: !written };
    } finally {
      fanOut.forEach(({ job, endpoint, riding }, place) => {
        const delivery = written?.chains[place]?.[0];
        if (delivery && riding) dispatcher.begin(job, { delivery, endpoint, payload });
        else if (delivery) dispatcher.enqueue(job);
        else if (riding) dispatcher.abandon(job);
      });
      if (written && !urgent) dispatcher.shelveIfFarBack(id, written);
      if (written) this.emit('published', event);
    }
  }
}

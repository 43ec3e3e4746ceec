import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { z } from 'zod';
import { notFound } from '../basics/refusal.js';
import { iso } from '../basics/time.js';
import { Timestamp } from '../http/schemas.js';
import { requirePublished } from '../publications/publication.js';
import { Publications } from '../publications/publications.js';
import { DeliverySchema } from './delivery-schemas.js';
import { presentStored } from './get-delivery.js';

export const EventSchema = z
  .object({
    id: z.string(),
    event: z.string(),
    created_at: Timestamp,
    payload_erased: z.boolean(),
    deliveries: z.array(DeliverySchema),
  })
  .meta({ id: 'Event' });

export class GetEvent extends Query<z.output<typeof EventSchema>> {
  constructor(
    readonly workspace: string,
    readonly id: string,
  ) {
    super();
  }
}

@QueryHandler(GetEvent)
export class GetEventHandler implements IQueryHandler<GetEvent> {
  constructor(private readonly publications: Publications) {}

  async execute({ workspace, id }: GetEvent) {
    const state = await this.publications.get(id);
    const { event_id, event, at } = requirePublished(state, workspace);
    if (event_id !== id) throw notFound('event');
    const deliveries = state.chains.flat().map(presentStored);
    return { id, event, created_at: iso(at), payload_erased: state.erased, deliveries };
  }
}

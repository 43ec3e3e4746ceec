import { Controller } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import { READER } from '../access/caller.js';
import { Refusal } from '../basics/refusal.js';
import { type Call, H, Input, type Reply, Route, route, W } from '../http/route.js';
import { DeliveryDetailSchema } from './delivery-schemas.js';
import { GetDelivery } from './get-delivery.js';
import { EventSchema, GetEvent } from './get-event.js';
import { ManualSends } from './manual-sends.js';
import { RetryDelivery, SendTest } from './send-commands.js';

const getEvent = route({
  name: 'getEvent',
  method: 'GET',
  path: `${W}/events/{id}`,
  access: ['publisher', ...READER],
  summary: "An event's deliveries, without its payload",
  response: EventSchema,
});

const getDelivery = route({
  name: 'getDelivery',
  method: 'GET',
  path: `${H}/deliveries/{delivery_id}`,
  access: READER,
  summary: 'A delivery with its request and response',
  response: DeliveryDetailSchema,
});

const retryDelivery = route({
  name: 'retryDelivery',
  method: 'POST',
  path: `${H}/deliveries/{delivery_id}/retry`,
  access: ['user'],
  summary: 'Send a failed delivery again, and wait for the result',
  response: DeliveryDetailSchema,
});

const testWebhook = route({
  name: 'testWebhook',
  method: 'POST',
  path: `${H}/test`,
  access: ['user'],
  summary: 'Send a test event, and wait for the result',
  response: DeliveryDetailSchema,
});

@Controller()
export class DeliveriesController {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
    private readonly manualSends: ManualSends,
  ) {}

  @Route(getEvent)
  getEvent(@Input() { params }: Call<typeof getEvent>): Reply<typeof getEvent> {
    return this.queries.execute(new GetEvent(params.workspace, params.id));
  }

  @Route(getDelivery)
  getDelivery(@Input() { params }: Call<typeof getDelivery>): Reply<typeof getDelivery> {
    return this.queries.execute(new GetDelivery(params.workspace, params.id, params.delivery_id));
  }

  @Route(retryDelivery)
  retry(@Input() { origin, params }: Call<typeof retryDelivery>): Reply<typeof retryDelivery> {
    return this.send(new RetryDelivery(origin, params.id, params.delivery_id));
  }

  @Route(testWebhook)
  test(@Input() { origin, params }: Call<typeof testWebhook>): Reply<typeof testWebhook> {
    return this.send(new SendTest(origin, params.id));
  }

  private async send(command: SendTest | RetryDelivery) {
    const { workspace } = command.origin;
    this.manualSends.admit(workspace);
    const id = await this.commands.execute(command);
    const delivery = await this.queries.execute(new GetDelivery(workspace, command.webhookId, id));
    if (delivery.status !== 'pending') return delivery;
    throw new Refusal(503, 'still_pending', `Delivery ${id} has no result yet. It will appear in the webhook's log.`);
  }
}

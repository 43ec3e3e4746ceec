import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { TEST_DATA, TEST_EVENT } from '../catalog/test-event.js';
import { Dispatcher } from '../dispatch/dispatcher.js';
import { Endpoints } from '../dispatch/endpoints.js';
import { newJob } from '../dispatch/job.js';
import type { WorkspaceOrigin } from '../log/event-log.js';
import { deliveryId, randomEventId } from '../publications/ids.js';
import { requireDelivery } from '../publications/publication.js';
import { Publications } from '../publications/publications.js';
import { retryByHand } from '../publications/retry-decisions.js';
import { Publisher } from '../publishing/publisher.js';
import { requireActiveWebhook } from '../workspaces/workspace.js';
import { Workspaces } from '../workspaces/workspaces.js';

/** Gives the delivery's id once it has finished. */
export class SendTest extends Command<string> {
  constructor(
    readonly origin: WorkspaceOrigin,
    readonly webhookId: string,
  ) {
    super();
  }
}

@CommandHandler(SendTest)
export class SendTestHandler implements ICommandHandler<SendTest> {
  constructor(
    private readonly workspaces: Workspaces,
    private readonly endpoints: Endpoints,
    private readonly publisher: Publisher,
    private readonly dispatcher: Dispatcher,
  ) {}

  async execute({ origin, webhookId }: SendTest) {
    const webhook = requireActiveWebhook(await this.workspaces.get(origin.workspace), webhookId);
    const id = randomEventId();
    const endpoints = [this.endpoints.of(webhook)];
    await this.publisher.publish(origin, {
      id,
      event: TEST_EVENT,
      payload: Buffer.from(TEST_DATA),
      endpoints,
      urgent: true,
    });
    const delivery = deliveryId(id, 0, 1);
    await this.dispatcher.finished(delivery);
    return delivery;
  }
}

/** Gives the new delivery's id once it has finished. */
export class RetryDelivery extends Command<string> {
  constructor(
    readonly origin: WorkspaceOrigin,
    readonly webhookId: string,
    readonly id: string,
    /** Whether it goes before the webhook's waiting deliveries. */
    readonly urgent = true,
  ) {
    super();
  }
}

@CommandHandler(RetryDelivery)
export class RetryDeliveryHandler implements ICommandHandler<RetryDelivery> {
  constructor(
    private readonly workspaces: Workspaces,
    private readonly publications: Publications,
    private readonly dispatcher: Dispatcher,
  ) {}

  async execute({ origin, webhookId, id, urgent }: RetryDelivery) {
    const { workspace } = origin;
    requireActiveWebhook(await this.workspaces.get(workspace), webhookId);
    const { events } = await this.publications.change(id, origin, (state, now) =>
      retryByHand(state, requireDelivery(state, workspace, webhookId, id), now),
    );
    const requested = events.find((event) => event.type === 'RedeliveryRequested');
    if (!requested) throw new Error('A retry was neither requested nor refused.');
    const { delivery_id, payload_bytes } = requested.data;
    this.dispatcher.enqueue(newJob(delivery_id, workspace, webhookId, payload_bytes, { urgent }));
    await this.dispatcher.finished(delivery_id);
    return delivery_id;
  }
}

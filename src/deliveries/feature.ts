import type { Feature } from '../basics/feature.js';
import { DeliveriesController } from './deliveries.controller.js';
import { DeliveryLogController } from './delivery-log.controller.js';
import { GetDeliveryHandler } from './get-delivery.js';
import { GetEventHandler } from './get-event.js';
import { ListWebhookRowsHandler } from './list-webhook-rows.js';
import { ManualSends } from './manual-sends.js';
import { RetryDeliveryHandler, SendTestHandler } from './send-commands.js';

export const deliveries: Feature = {
  controllers: [DeliveriesController, DeliveryLogController],
  providers: [
    GetDeliveryHandler,
    GetEventHandler,
    ListWebhookRowsHandler,
    ManualSends,
    SendTestHandler,
    RetryDeliveryHandler,
  ],
};

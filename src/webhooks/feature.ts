import type { Feature } from '../basics/feature.js';
import { ListWebhooksHandler } from './list-webhooks.js';
import { WebhookActivityController } from './webhook-activity.controller.js';
import {
  CreateWebhookHandler,
  DeleteWebhookHandler,
  EditWebhookHandler,
  RestoreWebhookHandler,
  RotateSecretHandler,
} from './webhook-commands.js';
import { WebhookForm } from './webhook-form.js';
import { GetWebhookHistoryHandler } from './webhook-history.js';
import { GetWebhookStatsHandler } from './webhook-stats.js';
import { WebhooksController } from './webhooks.controller.js';

export const webhooks: Feature = {
  controllers: [WebhookActivityController, WebhooksController],
  providers: [
    ListWebhooksHandler,
    CreateWebhookHandler,
    EditWebhookHandler,
    RotateSecretHandler,
    DeleteWebhookHandler,
    RestoreWebhookHandler,
    WebhookForm,
    GetWebhookHistoryHandler,
    GetWebhookStatsHandler,
  ],
};

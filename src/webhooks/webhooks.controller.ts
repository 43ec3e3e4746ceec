import { Controller } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import { z } from 'zod';
import { READER } from '../access/caller.js';
import { type Call, H, Input, type Reply, Route, route, W } from '../http/route.js';
import { listOf, PageQuery, PageSize } from '../http/schemas.js';
import { ListWebhooks } from './list-webhooks.js';
import { CreateWebhook, DeleteWebhook, EditWebhook, RestoreWebhook, RotateSecret } from './webhook-commands.js';
import { NewWebhook, presentWebhook, WebhookChanges, WebhookSchema, type WebhookView } from './webhook-schemas.js';

const secret = z.string().meta({ description: '32 hex characters, shown only now.' });

const createWebhook = route({
  name: 'createWebhook',
  method: 'POST',
  path: `${W}/webhooks`,
  access: ['user'],
  summary: 'Create a webhook',
  body: NewWebhook,
  status: 201,
  response: WebhookSchema.extend({ secret }),
});

const listWebhooks = route({
  name: 'listWebhooks',
  method: 'GET',
  path: `${W}/webhooks`,
  access: READER,
  summary: "The workspace's webhooks, newest first, and without `limit` all of them",
  query: PageQuery.extend({ limit: PageSize.optional() }),
  response: listOf(WebhookSchema),
});

const getWebhook = route({
  name: 'getWebhook',
  method: 'GET',
  path: H,
  access: READER,
  summary: 'A webhook',
  response: WebhookSchema,
});

const editWebhook = route({
  name: 'editWebhook',
  method: 'PATCH',
  path: H,
  access: ['user'],
  summary: 'Edit, disable or enable a webhook',
  body: WebhookChanges,
  response: WebhookSchema,
});

const deleteWebhook = route({
  name: 'deleteWebhook',
  method: 'DELETE',
  path: H,
  access: ['user'],
  summary: 'Delete a webhook',
});

const restoreWebhook = route({
  name: 'restoreWebhook',
  method: 'POST',
  path: `${H}/restore`,
  access: ['user'],
  summary: 'Undo a deletion. Without room in the plan, the webhook comes back disabled',
  response: WebhookSchema,
});

const rotateSecret = route({
  name: 'rotateSecret',
  method: 'POST',
  path: `${H}/rotate-secret`,
  access: ['user'],
  summary: 'Replace the signing secret. The old one stops at once',
  response: z.object({ secret }),
});

@Controller()
export class WebhooksController {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
  ) {}

  @Route(createWebhook)
  async create(@Input() { origin, body }: Call<typeof createWebhook>): Reply<typeof createWebhook> {
    const { webhook, secret } = await this.commands.execute(new CreateWebhook(origin, body));
    return { ...presentWebhook(webhook, null), secret };
  }

  @Route(listWebhooks)
  list(@Input() { params, query }: Call<typeof listWebhooks>): Reply<typeof listWebhooks> {
    return this.queries.execute(new ListWebhooks(params.workspace, query));
  }

  @Route(getWebhook)
  get(@Input() { params }: Call<typeof getWebhook>): Reply<typeof getWebhook> {
    return this.one(params);
  }

  @Route(editWebhook)
  async edit(@Input() { origin, params, body }: Call<typeof editWebhook>): Reply<typeof editWebhook> {
    await this.commands.execute(new EditWebhook(origin, params.id, body));
    return this.one(params);
  }

  @Route(deleteWebhook)
  delete(@Input() { origin, params }: Call<typeof deleteWebhook>): Reply<typeof deleteWebhook> {
    return this.commands.execute(new DeleteWebhook(origin, params.id));
  }

  @Route(restoreWebhook)
  async restore(@Input() { origin, params }: Call<typeof restoreWebhook>): Reply<typeof restoreWebhook> {
    await this.commands.execute(new RestoreWebhook(origin, params.id));
    return this.one(params);
  }

  @Route(rotateSecret)
  async rotateSecret(@Input() { origin, params }: Call<typeof rotateSecret>): Reply<typeof rotateSecret> {
    return { secret: await this.commands.execute(new RotateSecret(origin, params.id)) };
  }

  private async one({ workspace, id }: { workspace: string; id: string }) {
    return (await this.queries.execute(new ListWebhooks(workspace, { id }))).data[0] as WebhookView;
  }
}

import { randomBytes, randomUUID } from 'node:crypto';
import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { Catalog } from '../catalog/catalog.js';
import { Keyring } from '../keys/keyring.js';
import type { WorkspaceOrigin } from '../log/event-log.js';
import * as decide from '../workspaces/webhook-decisions.js';
import type { WebhookConfig } from '../workspaces/workspace-events.js';
import { requireWebhook, type Webhook } from '../workspaces/workspace.js';
import { Workspaces } from '../workspaces/workspaces.js';
import { WebhookForm, type WebhookInput } from './webhook-form.js';

const BLANK: WebhookConfig = {
  url: '',
  events: [],
  description: '',
  auto_retry: null,
  standard_webhooks: false,
  headers: [],
  rate_limit_per_s: null,
};

const newSecret = () => randomBytes(16).toString('hex');

export class CreateWebhook extends Command<{ webhook: Webhook; secret: string }> {
  constructor(
    readonly origin: WorkspaceOrigin,
    readonly input: WebhookInput & { url: string; events: string[] },
  ) {
    super();
  }
}

@CommandHandler(CreateWebhook)
export class CreateWebhookHandler implements ICommandHandler<CreateWebhook> {
  constructor(
    private readonly workspaces: Workspaces,
    private readonly form: WebhookForm,
    private readonly catalog: Catalog,
    private readonly keyring: Keyring,
  ) {}

  async execute({ origin, input }: CreateWebhook) {
    const { status = 'active', ...config } = await this.form.read(input);
    const [id, secret] = [randomUUID(), newSecret()];
    const webhook = { id, status, config: { ...BLANK, ...config }, sealedSecret: this.keyring.sealSecret(secret) };
    const { state } = await this.workspaces.change(origin.workspace, origin, (workspace) =>
      decide.createWebhook(workspace, this.catalog.content.plans, webhook),
    );
    return { webhook: requireWebhook(state, id), secret };
  }
}

class WebhookCommand<Result> extends Command<Result> {
  constructor(
    readonly origin: WorkspaceOrigin,
    readonly id: string,
  ) {
    super();
  }
}

export class EditWebhook extends WebhookCommand<undefined> {
  constructor(
    origin: WorkspaceOrigin,
    id: string,
    readonly input: WebhookInput,
  ) {
    super(origin, id);
  }
}

@CommandHandler(EditWebhook)
export class EditWebhookHandler implements ICommandHandler<EditWebhook> {
  constructor(
    private readonly workspaces: Workspaces,
    private readonly form: WebhookForm,
    private readonly catalog: Catalog,
  ) {}

  async execute({ origin, id, input }: EditWebhook): Promise<undefined> {
    const { config } = requireWebhook(await this.workspaces.get(origin.workspace), id);
    const changes = await this.form.read(input, config);
    await this.workspaces.change(origin.workspace, origin, (workspace) =>
      decide.editWebhook(workspace, this.catalog.content.plans, id, changes),
    );
  }
}

/** Gives the new secret. */
export class RotateSecret extends WebhookCommand<string> {}

@CommandHandler(RotateSecret)
export class RotateSecretHandler implements ICommandHandler<RotateSecret> {
  constructor(
    private readonly workspaces: Workspaces,
    private readonly keyring: Keyring,
  ) {}

  async execute({ origin, id }: RotateSecret) {
    const secret = newSecret();
    const sealed = this.keyring.sealSecret(secret);
    await this.workspaces.change(origin.workspace, origin, (workspace) => decide.rotateSecret(workspace, id, sealed));
    return secret;
  }
}

export class DeleteWebhook extends WebhookCommand<undefined> {}

@CommandHandler(DeleteWebhook)
export class DeleteWebhookHandler implements ICommandHandler<DeleteWebhook> {
  constructor(private readonly workspaces: Workspaces) {}

  async execute({ origin, id }: DeleteWebhook): Promise<undefined> {
    await this.workspaces.change(origin.workspace, origin, (workspace) => decide.deleteWebhook(workspace, id));
  }
}

export class RestoreWebhook extends WebhookCommand<undefined> {}

@CommandHandler(RestoreWebhook)
export class RestoreWebhookHandler implements ICommandHandler<RestoreWebhook> {
  constructor(
    private readonly workspaces: Workspaces,
    private readonly catalog: Catalog,
  ) {}

  async execute({ origin, id }: RestoreWebhook): Promise<undefined> {
    await this.workspaces.change(origin.workspace, origin, (workspace) =>
      decide.restoreWebhook(workspace, this.catalog.content.plans, id),
    );
  }
}

import { Inject, Injectable } from '@nestjs/common';
import { Keyring } from '../keys/keyring.js';
import { emptySnapshot, fold } from '../log/decider.js';
import { SETTINGS, type Settings } from '../settings/settings.js';
import type { Signer } from '../signing/signed-request.js';
import { ALERTS_WORKSPACE } from '../workspaces/workspace-events.js';
import { type Webhook, workspaceDecider } from '../workspaces/workspace.js';
import { Workspaces } from '../workspaces/workspaces.js';

const ALERTS_WEBHOOK = '00000000-0000-4000-8000-000000000000';
/** Nobody can retry an alert by hand, so both further attempts are automatic. */
const ALERT_RETRY_DELAYS_S = [60, 900];

/** Where and how a delivery goes out: a webhook at one revision, with its secrets opened. */
export interface Endpoint extends Signer {
  id: string;
  revision: number;
  url: string;
  exempt: boolean;
  retryDelaysS: readonly number[];
  ratePerS: number | null;
}

export type Off = 'webhook_disabled' | 'webhook_deleted' | 'workspace_closed';

@Injectable()
export class Endpoints {
  /** The operator's `ALERT_URL`, if there is one. */
  readonly alerts: Endpoint | undefined;
  private readonly opened = new WeakMap<Webhook, Endpoint>();

  constructor(
    private readonly workspaces: Workspaces,
    private readonly keyring: Keyring,
    @Inject(SETTINGS) { ALERT_URL: url, ALERT_SECRET: secret }: Settings,
  ) {
    if (url === undefined || secret === undefined) return;
    const plain = { standardWebhooks: false, customHeaders: [], ratePerS: null };
    this.alerts = {
      ...plain,
      id: ALERTS_WEBHOOK,
      revision: 0,
      url,
      secret,
      exempt: true,
      retryDelaysS: ALERT_RETRY_DELAYS_S,
    };
  }

  /** The webhook as it stands now, or why it takes no deliveries. */
  async lookUp(workspace: string, webhookId: string): Promise<Endpoint | Off> {
    if (workspace === ALERTS_WORKSPACE) return this.alerts ?? 'webhook_disabled';
    const state = await this.workspaces.get(workspace);
    const webhook = state.webhooks.get(webhookId);
    if (state.closed) return 'workspace_closed';
    if (!webhook || webhook.deleted) return 'webhook_deleted';
    return webhook.status === 'active' ? this.of(webhook) : 'webhook_disabled';
  }

  /** The webhook as a claim found it. */
  async at(workspace: string, webhookId: string, revision: number): Promise<Endpoint | undefined> {
    let webhook = (await this.workspaces.get(workspace)).webhooks.get(webhookId);
    if (webhook?.revision !== revision) {
      const history = (await this.workspaces.history(workspace)).filter((event) => event.revision <= revision);
      webhook = fold(workspaceDecider, emptySnapshot(workspaceDecider.initial), history).state.webhooks.get(webhookId);
    }
    return webhook && this.of(webhook);
  }

  of(webhook: Webhook): Endpoint {
    let endpoint = this.opened.get(webhook);
    if (endpoint) return endpoint;
    const { id, revision, config } = webhook;
    endpoint = {
      id,
      revision,
      url: config.url,
      exempt: false,
      secret: this.keyring.openSecret(webhook.sealedSecret),
      standardWebhooks: config.standard_webhooks,
      customHeaders: config.headers.flatMap(({ name, sealed_value }) => [name, this.keyring.openSecret(sealed_value)]),
      retryDelaysS: config.auto_retry?.delays_s ?? [],
      ratePerS: config.rate_limit_per_s,
    };
    this.opened.set(webhook, endpoint);
    return endpoint;
  }
}

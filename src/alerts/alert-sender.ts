import { Injectable } from '@nestjs/common';
import { iso } from '../basics/time.js';
import type { Endpoint } from '../dispatch/endpoints.js';
import { Keyring } from '../keys/keyring.js';
import type { Stored } from '../log/event-log.js';
import { serviceOrigin } from '../log/origin.js';
import { keyedEventId } from '../publications/ids.js';
import { Publisher } from '../publishing/publisher.js';
import { ALERTS_WORKSPACE } from '../workspaces/workspace-events.js';
import { Workspaces } from '../workspaces/workspaces.js';
import type { Alert } from './alert.js';

/** Publishes an alert under an id that its cause fixes, so it goes out once however often that cause is read. */
@Injectable()
export class AlertSender {
  private readonly idKey: Buffer;

  constructor(
    private readonly publisher: Publisher,
    private readonly workspaces: Workspaces,
    keyring: Keyring,
  ) {
    this.idKey = keyring.derive('alert ids');
  }

  async send(endpoint: Endpoint, { event, webhookId, at, details }: Alert, cause: Stored): Promise<void> {
    const { workspace } = cause.meta;
    const url = (await this.workspaces.get(workspace ?? '')).webhooks.get(webhookId)?.config.url;
    const data = {
      workspace,
      webhook_id: webhookId,
      url_origin: url === undefined ? null : new URL(url).origin,
      occurred_at: iso(at),
      ...details,
    };
    await this.publisher.publish(serviceOrigin(ALERTS_WORKSPACE), {
      // Not the position, which a migration changes.
      id: keyedEventId(this.idKey, ALERTS_WORKSPACE, `${cause.stream}/${cause.revision}`),
      event,
      payload: Buffer.from(JSON.stringify(data)),
      endpoints: [endpoint],
      urgent: false,
    });
  }
}

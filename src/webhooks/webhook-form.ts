import { Injectable } from '@nestjs/common';
import type { z } from 'zod';
import { invalidField } from '../basics/refusal.js';
import { Catalog } from '../catalog/catalog.js';
import { Keyring } from '../keys/keyring.js';
import { URL_REFUSALS } from '../outbound/failures.js';
import { Outbound } from '../outbound/outbound.js';
import type { WebhookConfig, WebhookStatus } from '../workspaces/workspace-events.js';
import { sealHeaders } from './custom-headers.js';
import type { WebhookChanges } from './webhook-schemas.js';

export type WebhookInput = z.output<typeof WebhookChanges>;

/** Checks what an owner entered against the catalog and the address guard, and gives it in the form to store. */
@Injectable()
export class WebhookForm {
  constructor(
    private readonly catalog: Catalog,
    private readonly outbound: Outbound,
    private readonly keyring: Keyring,
  ) {}

  /** What is stored already is not judged again, so that a webhook whose name is gone can still be disabled. */
  async read(
    input: WebhookInput,
    stored?: WebhookConfig,
  ): Promise<Partial<WebhookConfig> & { status?: WebhookStatus }> {
    const { url, events, headers, ...plain } = input;
    const seal = (value: string) => this.keyring.sealSecret(value);
    return {
      ...plain,
      ...(events && { events: this.eventTypes(events, stored?.events ?? []) }),
      ...(headers && { headers: sealHeaders(headers, stored?.headers ?? [], this.catalog.brand, seal) }),
      ...(url !== undefined && url !== stored?.url && { url: await this.target(url) }),
    };
  }

  private eventTypes(names: string[], stored: string[]): string[] {
    const events = [...new Set(names.map((name) => this.catalog.spell(name)))];
    for (const event of events) {
      const refusal = stored.includes(event) ? undefined : this.catalog.typeRefusal(event, 'events');
      if (refusal) throw refusal;
    }
    return events;
  }

  private async target(url: string): Promise<string> {
    const check = await this.outbound.check(url);
    if (check.refusal) throw invalidField('url', check.refusal, URL_REFUSALS[check.refusal].en);
    return check.url;
  }
}

import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { deliveryRow } from '../../projections/deliveries.js';
import { Catalog } from '../catalog/catalog.js';
import { Endpoints } from '../dispatch/endpoints.js';
import { eventIdOf } from '../publications/ids.js';
import { openResponse, PayloadVault } from '../publications/payload-vault.js';
import { chainOf, claimsOf, type Delivery, requireDelivery } from '../publications/publication.js';
import { Publications } from '../publications/publications.js';
import { retryRefusal } from '../publications/retry-decisions.js';
import { deliveryBody, headersFor } from '../signing/signed-request.js';
import { MASK } from '../webhooks/custom-headers.js';
import { requireWebhook } from '../workspaces/workspace.js';
import { Workspaces } from '../workspaces/workspaces.js';
import { type DeliveryDetail, presentDelivery } from './delivery-schemas.js';

export const presentStored = ({ facts, result, retryAt }: Delivery) =>
  presentDelivery(facts.webhook_id, deliveryRow(facts, result, retryAt));

export class GetDelivery extends Query<DeliveryDetail> {
  constructor(
    readonly workspace: string,
    readonly webhookId: string,
    readonly id: string,
  ) {
    super();
  }
}

/** The request is not stored: the payload, the claim and the webhook as the claim found it give it again, exactly. */
@QueryHandler(GetDelivery)
export class GetDeliveryHandler implements IQueryHandler<GetDelivery> {
  private readonly headers: ReturnType<typeof headersFor>;

  constructor(
    private readonly workspaces: Workspaces,
    private readonly publications: Publications,
    private readonly endpoints: Endpoints,
    private readonly vault: PayloadVault,
    catalog: Catalog,
  ) {
    this.headers = headersFor(catalog.brand);
  }

  async execute({ workspace, webhookId, id }: GetDelivery) {
    const webhook = requireWebhook(await this.workspaces.get(workspace), webhookId);
    const state = await this.publications.get(id);
    const delivery = requireDelivery(state, workspace, webhookId, id);
    const { facts, claim, result } = delivery;
    const endpoint = claim && (await this.endpoints.at(workspace, webhookId, claim.webhookRevision));

    const payload = state.sealedPayload && this.vault.open(eventIdOf(id), state.sealedPayload);
    const body = payload && deliveryBody(facts, payload.bytes);
    const secrets = endpoint?.customHeaders.filter((_, at) => at % 2 === 1) ?? [];
    const masked = endpoint && {
      ...endpoint,
      customHeaders: endpoint.customHeaders.map((text, at) => (at % 2 ? MASK : text)),
    };
    const sent = claim && masked && body ? this.headers(masked, facts, body, claim.at) : [];
    const response = payload && result?.sealed_response ? openResponse(payload, result.sealed_response) : undefined;
    const status = result?.http_status ?? null;

    return {
      ...presentStored(delivery),
      retryable: webhook.status === 'active' && !retryRefusal(state, id),
      times_sent: claimsOf(delivery) + Number(result?.resent ?? false),
      payload_erased: state.erased,
      request: { url: endpoint?.url ?? webhook.config.url, headers: byName(sent, []), body: body?.toString() ?? null },
      response:
        status === null
          ? null
          : {
              status,
              headers: byName(response?.headers ?? [], secrets),
              body: response ? withoutEchoes(response.body.toString(), secrets) : null,
            },
      chain: chainOf(state, id).map(presentStored),
    };
  }
}

/** A value shorter than this is no secret, and masking it would garble the text around it. */
const SHORTEST_SECRET = 8;

/** A receiver may echo the request's headers, and custom ones are write-only. */
const withoutEchoes = (text: string, secrets: string[]) =>
  secrets.reduce((rest, secret) => (secret.length < SHORTEST_SECRET ? rest : rest.replaceAll(secret, MASK)), text);

function byName(headers: readonly string[], secrets: string[]): Record<string, string> {
  const values = new Map<string, string>();
  for (let at = 0; at < headers.length; at += 2) {
    const [name, value] = [headers[at]?.toLowerCase() ?? '', withoutEchoes(headers[at + 1] ?? '', secrets)];
    const earlier = values.get(name);
    values.set(name, earlier === undefined ? value : `${earlier}, ${value}`);
  }
  return Object.fromEntries(values);
}

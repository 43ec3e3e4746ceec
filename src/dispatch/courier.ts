import { Injectable } from '@nestjs/common';
import { Catalog } from '../catalog/catalog.js';
import type { FailureCode } from '../outbound/failures.js';
import { Outbound } from '../outbound/outbound.js';
import type { Report } from '../publications/delivery-decisions.js';
import { type OpenPayload, sealResponse } from '../publications/payload-vault.js';
import type { Delivery } from '../publications/publication.js';
import { deliveryBody, headersFor } from '../signing/signed-request.js';
import type { Endpoint } from './endpoints.js';
import { retryDelayMs } from './retry-delay.js';

/** A delivery whose claim is in the log. */
export interface Claimed {
  delivery: Delivery;
  endpoint: Endpoint;
  payload: OpenPayload;
}

function errorFor(status: number): FailureCode | undefined {
  const byHundred: (FailureCode | undefined)[] = [undefined, 'redirect', 'client_error', 'server_error'];
  return status >= 200 && status < 600 ? byHundred[Math.floor(status / 100) - 2] : 'unexpected_status';
}

/** Signs and sends one claimed delivery, and reports how it went. */
@Injectable()
export class Courier {
  private readonly headers: ReturnType<typeof headersFor>;

  constructor(
    private readonly outbound: Outbound,
    catalog: Catalog,
  ) {
    this.headers = headersFor(catalog.brand);
  }

  async send({ delivery: { facts, claim }, endpoint, payload }: Claimed): Promise<Report> {
    const body = deliveryBody(facts, payload.bytes);
    // Signed with the claim's time, so that the log can show later exactly what was sent.
    const headers = this.headers(endpoint, facts, body, claim?.at ?? 0);
    const { url, exempt } = endpoint;
    const { response, failure, durationMs, resent } = await this.outbound.send({ url, headers, body, exempt });
    const error = response ? errorFor(response.status) : failure;
    return {
      http_status: response?.status ?? null,
      duration_ms: Math.round(durationMs),
      resent,
      sealed_response: response ? sealResponse(payload, response) : null,
      error,
      retryInMs: error && retryDelayMs(endpoint.retryDelaysS, facts.attempt, response),
    };
  }
}

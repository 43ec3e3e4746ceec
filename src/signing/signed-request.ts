import { createHmac } from 'node:crypto';
import { iso } from '../basics/time.js';
import { rootOf } from '../publications/ids.js';
import type { DeliveryFacts } from '../publications/publication-events.js';
import { headerNames, sign } from './signature.js';

export interface Signer {
  secret: string;
  standardWebhooks: boolean;
  /** Names and values, alternating. */
  customHeaders: readonly string[];
}

const END = Buffer.from('}');

/** Put together as bytes, so that the publisher's text is never parsed and written out again. */
export function deliveryBody(facts: DeliveryFacts, payload: Buffer): Buffer {
  const { delivery_id: id, event, redelivery_of } = facts;
  const createdAt = `${iso(facts.created_at).slice(0, 19)}+00:00`;
  const head = Buffer.from(`{"id":"${id}","event":"${event}","created_at":"${createdAt}","data":`);
  if (redelivery_of === null) return Buffer.concat([head, payload, END]);
  const tail = Buffer.from(`,"redelivery_of":"${redelivery_of}","delivery_root":"${rootOf(id)}"}`);
  return Buffer.concat([head, payload, tail]);
}

/** Gives the function that makes a delivery's headers, as names and values, alternating. */
export function headersFor(brand: string) {
  const names = headerNames(brand);
  const userAgent = `${brand}-Webhooks/1.0`;
  return (signer: Signer, { delivery_id: id, event }: DeliveryFacts, body: Buffer, at: number): string[] => {
    const timestamp = String(Math.floor(at / 1000));
    // prettier-ignore
    return [
      'Content-Type', 'application/json',
      'User-Agent', userAgent,
      names.event, event,
      names.delivery_id, id,
      names.timestamp, timestamp,
      names.signature, sign(signer.secret, timestamp, id, body),
      names.signature_version, 'v1',
      ...(signer.standardWebhooks ? standardHeaders(signer.secret, rootOf(id), timestamp, body) : []),
      ...signer.customHeaders,
    ];
  };
}

/** Standard Webhooks wants one id for a message and all its retries. */
function standardHeaders(secret: string, id: string, timestamp: string, body: Buffer): string[] {
  const signature = createHmac('sha256', secret).update(`${id}.${timestamp}.`).update(body).digest('base64');
  return ['webhook-id', id, 'webhook-timestamp', timestamp, 'webhook-signature', `v1,${signature}`];
}

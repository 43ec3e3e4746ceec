import { createHmac, timingSafeEqual } from 'node:crypto';

export const TOLERANCE_SECONDS = 300;

export type RawBody = string | Uint8Array;

export const headerNames = (brand: string) => ({
  event: `X-${brand}-Event`,
  delivery_id: `X-${brand}-Delivery-Id`,
  timestamp: `X-${brand}-Timestamp`,
  signature: `X-${brand}-Signature`,
  signature_version: `X-${brand}-Signature-Version`,
});

export const sign = (secret: string, timestamp: string, deliveryId: string, body: RawBody) =>
  `sha256=${createHmac('sha256', secret).update(`${timestamp}.${deliveryId}.`).update(body).digest('hex')}`;

export interface Signed {
  deliveryId: string;
  timestamp: string;
  signature: string;
  body: RawBody;
}

export type SignatureFault = 'malformed' | 'expired' | 'mismatch';

/** What is wrong with a signature, if anything. Spaces and letter case in the three short values do not matter. */
export function signatureFault(secret: string, signed: Signed, now: number): SignatureFault | undefined {
  const timestamp = signed.timestamp.trim();
  const hex = /^(?:sha256=)?([0-9a-f]{64})$/.exec(signed.signature.replace(/\s/g, '').toLowerCase())?.[1];
  if (hex === undefined || !/^\d{1,15}$/.test(timestamp)) return 'malformed';
  const expected = sign(secret, timestamp, signed.deliveryId.trim().toLowerCase(), signed.body);
  if (!timingSafeEqual(Buffer.from(expected), Buffer.from(`sha256=${hex}`))) return 'mismatch';
  return Math.abs(now / 1000 - Number(timestamp)) > TOLERANCE_SECONDS ? 'expired' : undefined;
}

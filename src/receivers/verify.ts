import { isArrayBuffer } from 'node:util/types';
import {
  headerNames,
  type RawBody,
  type SignatureFault,
  signatureFault,
  TOLERANCE_SECONDS,
} from '../signing/signature.js';

export interface Delivery<Data = Record<string, unknown>> {
  id: string;
  event: string;
  created_at: string;
  data: Data;
  redelivery_of?: string;
  /** Of a redelivery. `delivery_root ?? id` is the same for all attempts at one event. */
  delivery_root?: string;
}

export interface ReceivedRequest {
  secret: string;
  /** Node's `request.headers`, a `Headers`, or a plain object with names in any letter case. */
  headers: { get(name: string): string | null } | Record<string, string | string[] | undefined>;
  /** As it arrived, before any JSON parser. */
  body: RawBody | ArrayBuffer;
  /** The catalog's brand, which is part of the header names. */
  brand?: string;
}

const FAULTS: Record<SignatureFault, string> = {
  malformed: 'The timestamp or the signature header is missing or malformed.',
  mismatch: 'The signature does not match. Check the secret, and that the body is the raw one.',
  expired: `The timestamp is more than ${TOLERANCE_SECONDS} seconds from this machine's time.`,
};

/** The request is not a genuine, recent delivery. */
export class VerificationError extends Error {
  override readonly name = 'VerificationError';

  constructor(readonly code: SignatureFault) {
    super(FAULTS[code]);
  }
}

function header(headers: ReceivedRequest['headers'], name: string): string {
  if (typeof headers.get === 'function') return headers.get(name) ?? '';
  const found = Object.entries(headers).find(([key]) => key.toLowerCase() === name.toLowerCase());
  return String(found?.[1] ?? '');
}

/** Gives the parsed delivery, or throws a `VerificationError`. A `TypeError` is a mistake in the calling code. */
export function verify<Data = Record<string, unknown>>(request: ReceivedRequest): Delivery<Data> {
  const { secret, headers, brand = 'LinkHarbor' } = request;
  // An empty secret would accept whatever is signed with an empty secret.
  if (typeof secret !== 'string' || !secret.trim()) throw new TypeError('verify needs the signing secret.');
  const body = isArrayBuffer(request.body) ? new Uint8Array(request.body) : request.body;
  if (typeof body !== 'string' && !ArrayBuffer.isView(body)) {
    throw new TypeError('verify needs the raw body as bytes or text. Read it before any JSON parser does.');
  }
  const names = headerNames(brand);
  const signed = {
    deliveryId: header(headers, names.delivery_id),
    timestamp: header(headers, names.timestamp),
    signature: header(headers, names.signature),
    body,
  };
  const fault = signatureFault(secret.trim(), signed, Date.now());
  if (fault) throw new VerificationError(fault);
  return JSON.parse(typeof body === 'string' ? body : new TextDecoder().decode(body)) as Delivery<Data>;
}

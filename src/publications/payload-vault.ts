import { createHmac } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Keyring } from '../keys/keyring.js';
import { random, seal, unseal } from '../keys/sealing.js';
import type { OutboundResponse } from '../outbound/outbound.js';

const SALT_BYTES = 32;
const NEWLINE = 0x0a;

/** A payload in the clear, with the key that seals its responses. */
export interface OpenPayload {
  bytes: Buffer;
  key: Buffer;
}

/**
 * Each event has keys of its own, made from the data key and a random salt that is stored only in front of the
 * sealed payload. Erasing the payload therefore also ends its responses, and any guessing against its digest.
 */
@Injectable()
export class PayloadVault {
  private readonly rootKey: Buffer;

  constructor(keyring: Keyring) {
    this.rootKey = keyring.derive('payloads');
  }

  seal(eventId: string, bytes: Buffer): OpenPayload & { sealed: Buffer; digest: string } {
    const salt = random(SALT_BYTES);
    const { key, digestKey } = this.keys(eventId, salt);
    const digest = createHmac('sha256', digestKey).update(bytes).digest('hex');
    return { bytes, key, sealed: seal(key, bytes, salt), digest };
  }

  open(eventId: string, sealed: Buffer): OpenPayload {
    const { key } = this.keys(eventId, sealed.subarray(0, SALT_BYTES));
    return { bytes: unseal(key, sealed.subarray(SALT_BYTES)), key };
  }

  private keys(eventId: string, salt: Buffer) {
    const keys = createHmac('sha512', this.rootKey).update(salt).update(eventId).digest();
    return { key: keys.subarray(0, 32), digestKey: keys.subarray(32) };
  }
}

/** A line of JSON for the headers, and then the body's bytes. */
export function sealResponse({ key }: OpenPayload, { headers, body }: OutboundResponse): string {
  return seal(key, Buffer.concat([Buffer.from(`${JSON.stringify(headers)}\n`), body])).toString('base64');
}

export function openResponse({ key }: OpenPayload, sealed: string): Omit<OutboundResponse, 'status'> {
  const plain = unseal(key, Buffer.from(sealed, 'base64'));
  const end = plain.indexOf(NEWLINE);
  return { headers: JSON.parse(plain.toString('utf8', 0, end)) as string[], body: plain.subarray(end + 1) };
}

// Written from the description that receivers' authors get, and sharing nothing with the service.
import { execFileSync } from 'node:child_process';
import { subtle } from 'node:crypto';
import type { Received } from '../../support/receiver.js';

export type Verifier = (secret: string, request: Received, nowMs?: number) => Promise<boolean>;

function parts({ headers, body }: Received, nowMs: number) {
  const [timestamp, id, signature] = ['timestamp', 'delivery-id', 'signature'].map(
    (name) => headers[`x-linkharbor-${name}`],
  );
  return {
    fresh: Math.abs(Number(timestamp) - nowMs / 1000) <= 300,
    message: Buffer.concat([Buffer.from(`${timestamp}.${id}.`), body]),
    hex: /^sha256=([0-9a-f]{64})$/.exec(String(signature))?.[1] ?? '',
  };
}

export const verifyInNode: Verifier = async (secret, request, nowMs = Date.now()) => {
  const { fresh, message, hex } = parts(request, nowMs);
  const key = await subtle.importKey('raw', Buffer.from(secret), { name: 'HMAC', hash: 'SHA-256' }, false, ['verify']);
  return fresh && subtle.verify('HMAC', key, Buffer.from(hex, 'hex'), message);
};

export const verifyWithOpenssl: Verifier = async (secret, request, nowMs = Date.now()) => {
  const { fresh, message, hex } = parts(request, nowMs);
  const digest = execFileSync('openssl', ['dgst', '-sha256', '-binary', '-hmac', secret], { input: message });
  return fresh && digest.toString('hex') === hex;
};

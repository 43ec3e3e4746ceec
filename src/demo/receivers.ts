import { setTimeout } from 'node:timers/promises';
import type { Certificate } from '../local/certificates.js';
import { type Arrival, startLocalReceiver } from '../local/local-receiver.js';
import { signatureFault } from '../signing/signature.js';

type Answer = [status: number, text: string];

export const KINDS = ['healthy', 'flaky', 'dead'] as const;

export type Kind = (typeof KINDS)[number];

/** Three receivers that check signatures, on one port. Their secrets are put into `secrets` once they are known. */
export async function startDemoReceivers(certificate: Certificate, brand: string) {
  const secrets = new Map<string, string>();
  let flakyRequests = 0;
  const behaviours: Record<Kind, (arrival: Arrival) => Answer> = {
    healthy: () => [200, 'Thanks.'],
    // Every other first delivery fails, and a redelivery gets through.
    flaky: ({ body }) =>
      !('redelivery_of' in (JSON.parse(body.toString()) as object)) && flakyRequests++ % 2 === 0
        ? [503, 'Too busy. Try again.']
        : [200, 'Thanks.'],
    dead: () => [500, 'The database is gone.'],
  };

  const url = await startLocalReceiver(certificate, { port: 0, brand }, async (arrival) => {
    const kind = KINDS.find((candidate) => arrival.path === `/${candidate}`);
    if (!kind) return [404, `The receivers are ${KINDS.map((name) => `/${name}`).join(', ')}.`];
    if (signatureFault(secrets.get(kind) ?? '', arrival, Date.now())) {
      return [401, 'Signature invalid. This receiver knows only the secret that the demo began with.'];
    }
    await setTimeout(10 + Math.random() * 80);
    return behaviours[kind](arrival);
  });
  return { url, secrets };
}

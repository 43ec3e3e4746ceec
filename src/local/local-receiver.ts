import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { OperatorError } from '../basics/operator-error.js';
import { headerNames, type Signed } from '../signing/signature.js';
import { type Certificate, createAuthority, issueCertificate } from './certificates.js';

const ADDRESS = '127.0.0.1';

/** The value of `ALLOWED_PRIVATE_NETWORKS` that reaches a local receiver. */
export const LOCAL_NETWORK = `${ADDRESS}/32`;

export interface Arrival extends Signed {
  path: string;
  event: string;
  body: Buffer;
}

/** The authority's key is not kept, so whoever trusts it trusts this one certificate. */
export async function localCertificate(): Promise<Certificate & { ca: string }> {
  const authority = await createAuthority({ onlyFor: [ADDRESS] });
  return { ...(await issueCertificate(authority, { names: [ADDRESS] })), ca: authority.cert };
}

/** An HTTPS server on loopback. `answer` gives the status and the text for each delivery. */
export async function startLocalReceiver(
  { cert, key }: Certificate,
  { port, brand }: { port: number; brand: string },
  answer: (arrival: Arrival) => [status: number, text: string] | Promise<[number, string]>,
) {
  const names = headerNames(brand);
  const read = async (request: IncomingMessage): Promise<Arrival> => {
    const header = (name: string) => String(request.headers[name.toLowerCase()] ?? '');
    return {
      path: request.url ?? '/',
      event: header(names.event),
      deliveryId: header(names.delivery_id),
      timestamp: header(names.timestamp),
      signature: header(names.signature),
      body: await buffer(request),
    };
  };
  const server = createServer({ cert, key }, (request, response) => {
    read(request)
      .then(answer)
      .then(([status, text]) => response.writeHead(status, { 'content-type': 'text/plain' }).end(text))
      .catch(() => response.destroy());
  });
  await once(server.listen(port, ADDRESS), 'listening').catch((error: unknown) => {
    throw new OperatorError(`The receiver's port cannot be used: ${(error as Error).message}`);
  });
  return `https://${ADDRESS}:${(server.address() as AddressInfo).port}`;
}

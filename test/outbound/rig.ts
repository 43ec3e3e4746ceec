import { createSecureContext, createServer, type TLSSocket } from 'node:tls';
import { setTimeout as pause } from 'node:timers/promises';
import { issueCertificate } from '../../src/local/certificates.js';
import type { Connector } from '../../src/outbound/connector.js';
import { GuardedOutbound, type OutboundParts } from '../../src/outbound/guarded-outbound.js';
import type { OutboundRequest, OutboundSettings } from '../../src/outbound/outbound.js';
import { startDnsServer } from '../support/dns-server.js';
import { listenOnLoopback } from '../support/loopback.js';
import { authority, startReceiver } from '../support/receiver.js';

const started: { close(): Promise<void> }[] = [];

// All at once: a sender waits for its requests in flight, which end when their servers close.
afterEach(() => Promise.all(started.splice(0).map((thing) => thing.close())));

export async function untilTestEnds<T extends { close(): Promise<void> }>(starting: T | Promise<T>): Promise<T> {
  const thing = await starting;
  started.push(thing);
  return thing;
}

export const receiver = (options?: Parameters<typeof startReceiver>[0]) => untilTestEnds(startReceiver(options));

/** A sender with a name server of its own, which may reach loopback and trusts the test authority. */
export async function sender(settings: Partial<OutboundSettings> = {}, parts: OutboundParts = {}) {
  const dns = await untilTestEnds(startDnsServer());
  const outbound = await untilTestEnds(
    new GuardedOutbound(
      {
        allowedPrivateNetworks: ['127.0.0.0/8'],
        dnsServers: [dns.address],
        proxyUrl: undefined,
        connectTimeoutMs: 20_000,
        responseTimeoutMs: 40_000,
        ...settings,
      },
      { secureContext: createSecureContext({ ca: (await authority()).cert }), ...parts },
    ),
  );
  const post = (url: string, request: Partial<OutboundRequest> = {}) =>
    outbound.send({ url, headers: [], body: Buffer.from('{}'), exempt: false, ...request });
  return { dns, outbound, post };
}

export const systemError = (code: string) => Object.assign(new Error(code), { code });

/** A sender with the default guard, whose connector only writes down where it was asked to go. */
export async function groundedSender(settings: Partial<OutboundSettings> = {}) {
  const dialed: string[] = [];
  const connector: Connector = (address) => {
    dialed.push(address);
    return Promise.reject(systemError('ECONNREFUSED'));
  };
  return { dialed, ...(await sender({ allowedPrivateNetworks: [], ...settings }, { connector })) };
}

/** A TLS server that leaves HTTP to the test. `onRequest` gets the request's number on its connection, from 1. */
export async function rawReceiver(onRequest: (socket: TLSSocket, nth: number) => unknown) {
  const server = createServer(await issueCertificate(await authority(), { names: ['127.0.0.1'] }), (socket) => {
    let nth = 0;
    socket.on('error', () => undefined).on('data', (chunk) => chunk.includes('POST /') && onRequest(socket, ++nth));
  });
  const listening = await untilTestEnds(listenOnLoopback(server));
  return { ...listening, url: `https://127.0.0.1:${listening.port}` };
}

/** The test's own time limit ends the wait. */
export async function until(condition: () => boolean | Promise<boolean>) {
  while (!(await condition())) await pause(10);
}

import type { IncomingMessage, ServerResponse } from 'node:http';
import { createServer } from 'node:https';
import { pipeline, Readable } from 'node:stream';
import { DEFAULT_CATALOG } from '../../src/catalog/default-catalog.js';
import { issueCertificate } from '../../src/local/certificates.js';
import { headerNames, signatureFault } from '../../src/signing/signature.js';
import { listenOnLoopback } from '../../test/support/loopback.js';
import { authority } from '../../test/support/receiver.js';
import { defer } from './command.js';
import { EVENT_DIGITS, LOAD_DIGITS, MARK } from './payload.js';
import type { Hook } from './system.js';
import { type Answer, Tally } from './tally.js';

/** The certificate holds for any name directly below this one. Only the benchmark's own name server knows them. */
export const DOMAIN = 'hooks.example.com';

const VERIFY_EVERY = 64;
/** The mark lies within this many bytes of a body's start. */
const HEAD_BYTES = 512;
const HEADERS = headerNames(DEFAULT_CATALOG.brand);
const MARK_BYTES = Buffer.from(MARK);
const FILLER = Buffer.alloc(16 * 1024, 'x');

export type Receiver = Awaited<ReturnType<typeof startReceiver>>;

function isSigned({ headers }: IncomingMessage, body: Buffer, secret: string): boolean {
  const [deliveryId, timestamp, signature] = [HEADERS.delivery_id, HEADERS.timestamp, HEADERS.signature].map((name) =>
    String(headers[name.toLowerCase()]),
  ) as [string, string, string];
  return signatureFault(secret, { deliveryId, timestamp, signature, body }, Date.now()) === undefined;
}

function* endlessBody() {
  for (;;) yield FILLER;
}

/** An HTTPS server on loopback that keeps one byte for each delivery. */
export async function startReceiver() {
  const hooks = new Map<string, Hook>();
  const tallies: Tally[] = [];

  function take(request: IncomingMessage, chunks: Buffer[], response: ServerResponse): void {
    const head = chunks.length === 1 || chunks[0]!.length >= HEAD_BYTES ? chunks[0]! : Buffer.concat(chunks);
    const at = head.indexOf(MARK_BYTES) + MARK.length;
    const mark = head.toString('latin1', at, at + LOAD_DIGITS + EVENT_DIGITS);
    const [hook, tally] = [hooks.get(request.url!), tallies[Number(mark.slice(0, LOAD_DIGITS))]];
    if (!hook || !tally) throw new Error(`A request to ${request.url} holds nothing that was published.`);

    const sampled = tally.requests % VERIFY_EVERY === 0;
    if (sampled && !isSigned(request, Buffer.concat(chunks), hook.secret)) tally.badSignatures++;
    response.statusCode = tally.arrive(Number(mark.slice(LOAD_DIGITS)), hook);
    if (hook.endless) pipeline(Readable.from(endlessBody()), response, () => undefined);
    else if (hook.delayMs > 0) setTimeout(() => response.end(), hook.delayMs);
    else response.end();
  }

  const certificate = await issueCertificate(await authority(), { names: ['127.0.0.1', `*.${DOMAIN}`] });
  const server = createServer({ ...certificate, keepAliveTimeout: 120_000 }, (request, response) => {
    const chunks: Buffer[] = [];
    request.on('data', (chunk) => chunks.push(chunk)).on('end', () => take(request, chunks, response));
  });
  const { port, close } = await listenOnLoopback(server);
  defer(close);

  return {
    /** Its secret comes from the system that it is registered with. */
    newHook({ place = 0, delayMs = 0, host = '127.0.0.1' } = {}): Hook {
      const path = `/hooks/${hooks.size}`;
      const hook = { url: `https://${host}:${port}${path}`, place, delayMs, secret: '' };
      hooks.set(path, hook);
      return hook;
    },

    newTally(mostEvents: number, fanOut: number, answer?: Answer): Tally {
      const tally = new Tally(tallies.length, mostEvents, fanOut, answer);
      tallies.push(tally);
      return tally;
    },
  };
}

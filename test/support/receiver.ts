import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import type { IncomingHttpHeaders, ServerResponse } from 'node:http';
import { createServer, type ServerOptions } from 'node:https';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { createAuthority, issueCertificate, type Certificate } from '../../src/local/certificates.js';
import { listenOnLoopback } from './loopback.js';

export interface Received {
  path: string;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

/** Called once the whole request has arrived. A handler that never ends the response makes the receiver hang. */
export type Handler = (request: Received, response: ServerResponse) => unknown;

export type Receiver = Awaited<ReturnType<typeof startReceiver>>;

/** A handler that always gives this answer. */
export const answer =
  (status: number, body = '', headers: Record<string, string> = {}): Handler =>
  (_request, response) =>
    response.writeHead(status, headers).end(body);

let loading: Promise<Certificate & { file: string }> | undefined;

/** The authority that all test processes on this machine share. `file` is for NODE_EXTRA_CA_CERTS. */
export const authority = () => (loading ??= loadAuthority());

async function loadAuthority() {
  const home = join(tmpdir(), `linkharbor-test-authority-${userInfo().uid}`);
  if (!existsSync(home)) {
    const draft = `${home}-${randomUUID()}`;
    const { cert, key } = await createAuthority();
    await mkdir(draft, { mode: 0o700 });
    await writeFile(join(draft, 'cert.pem'), cert);
    await writeFile(join(draft, 'key.pem'), key);
    // Of processes that race, one renames its draft into place. The others fail, and read the winner's.
    await rename(draft, home).catch(() => rm(draft, { recursive: true }));
  }
  const file = join(home, 'cert.pem');
  return { cert: await readFile(file, 'utf8'), key: await readFile(join(home, 'key.pem'), 'utf8'), file };
}

interface ReceiverOptions {
  /** What the certificate is for. The first is the host in `url`. */
  names?: string[];
  handler?: Handler;
  /** Overrides the server's options, its certificate for one. */
  tls?: ServerOptions;
  /** The loopback address and port to listen on. */
  at?: { host?: string; port?: number };
}

/** An HTTPS server on loopback that records requests and answers 200 until told otherwise. */
export async function startReceiver({
  names = ['127.0.0.1'],
  handler = answer(200, 'ok'),
  tls,
  at,
}: ReceiverOptions = {}) {
  const requests: Received[] = [];
  const arrivals = new EventEmitter().setMaxListeners(0);
  const certificate = await issueCertificate(await authority(), { names });
  const server = createServer({ ...certificate, ...tls }, (request, response) => {
    const chunks: Buffer[] = [];
    request.on('data', (chunk) => chunks.push(chunk));
    request.on('end', () => {
      const received = { path: request.url!, headers: request.headers, body: Buffer.concat(chunks) };
      requests.push(received);
      handler(received, response);
      arrivals.emit('request');
    });
  });
  const listening = await listenOnLoopback(server, at);

  return {
    ...listening,
    /** An origin, with no slash at its end. */
    url: `https://${names[0]}:${listening.port}`,
    requests,
    respond(next: Handler) {
      handler = next;
    },
    /** Gives the requests once there are at least `count`. */
    async waitFor(count: number, timeoutMs = 30_000) {
      const signal = AbortSignal.timeout(timeoutMs);
      while (requests.length < count) {
        await once(arrivals, 'request', { signal }).catch(() => {
          throw new Error(`The receiver got ${requests.length} of ${count} requests in ${timeoutMs} ms`);
        });
      }
      return requests;
    },
  };
}

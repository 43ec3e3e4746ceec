import type { Socket } from 'node:net';
import type { Dispatcher } from 'undici';
import type { Connection } from './connection.js';
import type { NetworkFailure } from './failures.js';
import { codeOf, failureOf } from './network-error.js';
import type { OutboundRequest, OutboundResponse } from './outbound.js';
import type { Target } from './target.js';

const KEPT_BODY_BYTES = 4096;
const KEPT_HEADER_BYTES = 8192;
const NO_BODY = Buffer.alloc(0);

export type Outcome =
  | { response: OutboundResponse; failure?: undefined }
  | {
      response?: undefined;
      failure: NetworkFailure;
      /** The request began to go out. */
      written: boolean;
      /** At least one byte came back. */
      answered: boolean;
    };

/** One POST on one connection. Unless the response was read to its end, the socket is closed afterwards. */
export function exchange(
  { client, socket }: Connection,
  { path, authorization }: Target,
  { headers, body }: OutboundRequest,
  timeoutMs: number,
): Promise<Outcome> {
  return new Promise((resolve) => {
    client.dispatch(
      { method: 'POST', path, headers: authorization ? [...headers, 'authorization', authorization] : headers, body },
      new ResponseReader(socket, timeoutMs, resolve),
    );
  });
}

/** Uses undici's raw callbacks: the newer ones cost a controller and a header object for each request. */
class ResponseReader implements Dispatcher.DispatchHandler {
  private readonly timer: NodeJS.Timeout;
  private response: OutboundResponse | undefined;
  private written = false;
  private answered = false;

  constructor(
    private readonly socket: Socket,
    timeoutMs: number,
    private readonly settle: (outcome: Outcome) => void,
  ) {
    this.timer = setTimeout(() => this.cutOff('response_timeout'), timeoutMs);
  }

  onConnect(): void {
    this.written = true;
  }

  onResponseStarted(): void {
    this.answered = true;
  }

  onHeaders(status: number, headers: Buffer[]): boolean {
    if (status >= 200) this.response = { status, headers: keptHeaders(headers), body: NO_BODY };
    return true;
  }

  onData(chunk: Buffer): boolean {
    if (!this.response) return true;
    const length = Math.min(this.response.body.length + chunk.length, KEPT_BODY_BYTES);
    this.response.body = Buffer.concat([this.response.body, chunk], length);
    if (length === KEPT_BODY_BYTES) this.cutOff();
    return true;
  }

  onComplete(): void {
    this.finish();
  }

  onError(error: Error): void {
    // undici drops the socket itself at a 100 or 101, with the code that it also gives a close by the server.
    const dropped = this.answered && codeOf(error) === 'UND_ERR_SOCKET' && !this.socket.readableEnded;
    this.cutOff(dropped ? 'unexpected_continue' : failureOf(error, 'invalid_response'));
  }

  private cutOff(failure?: NetworkFailure): void {
    this.socket.destroy();
    this.finish(failure);
  }

  /** Once there is a status it decides the result, whatever becomes of the body. */
  private finish(failure: NetworkFailure = 'invalid_response'): void {
    clearTimeout(this.timer);
    const { response, written, answered } = this;
    this.settle(response ? { response } : { failure, written, answered });
  }
}

function keptHeaders(raw: Buffer[]): string[] {
  const kept: string[] = [];
  let bytes = 0;
  for (let i = 0; i < raw.length; i += 2) {
    const name = raw[i];
    const value = raw[i + 1];
    if (!name || !value || bytes + name.length + value.length > KEPT_HEADER_BYTES) continue;
    bytes += name.length + value.length;
    kept.push(name.toString('latin1').toLowerCase(), value.toString());
  }
  return kept;
}

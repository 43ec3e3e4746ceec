import type { Socket } from 'node:net';
import type { Connector } from './connector.js';
import { failureOf, NetworkError } from './network-error.js';
import type { Target } from './target.js';
import type { TlsClient } from './tls-client.js';

const HEAD_START_MS = 250;
const MAX_ADDRESSES = 16;

export interface Dialed {
  socket: Socket;
  address: string;
}

/** Opens a connection to a target at one of its checked addresses. */
export class Dialer {
  constructor(
    private readonly connector: Connector,
    private readonly tls: TlsClient,
  ) {}

  async dial(target: Target, addresses: readonly string[], timeoutMs: number): Promise<Dialed> {
    const deadline = new AbortController();
    const timer = setTimeout(() => deadline.abort(), timeoutMs);
    try {
      const { socket, address } = await this.race(addresses.slice(0, MAX_ADDRESSES), target.port, deadline.signal);
      return { socket: target.secure ? await this.tls.secure(socket, target, deadline.signal) : socket, address };
    } finally {
      clearTimeout(timer);
    }
  }

  /**
   * Each address gets a head start on the next, and the first to connect wins. Node's `autoSelectFamily` gives an
   * address up when it tries the next, which fails a distant server whose second address is unreachable.
   */
  private race(addresses: string[], port: number, deadline: AbortSignal): Promise<Dialed> {
    return new Promise((resolve, reject) => {
      const running = new Set<AbortController>();
      let headStart: NodeJS.Timeout | undefined;
      let firstError: NetworkError | undefined;

      const stop = () => {
        addresses.length = 0;
        clearTimeout(headStart);
        for (const attempt of running) attempt.abort();
      };

      const tryNext = () => {
        clearTimeout(headStart);
        const address = addresses.shift();
        if (address === undefined) return;
        const attempt = new AbortController();
        running.add(attempt);
        headStart = setTimeout(tryNext, HEAD_START_MS);
        this.connector(address, port, attempt.signal).then(
          (socket) => {
            running.delete(attempt);
            stop();
            resolve({ socket, address });
          },
          (error: unknown) => {
            running.delete(attempt);
            const failed = new NetworkError(failureOf(error, deadline.aborted ? 'connect_timeout' : 'unreachable'));
            firstError ??= failed;
            tryNext();
            if (running.size === 0) reject(deadline.aborted ? failed : firstError);
          },
        );
      };

      deadline.addEventListener('abort', stop);
      tryNext();
    });
  }
}

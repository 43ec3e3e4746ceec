import { once } from 'node:events';
import { createServer, type RequestListener, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { OperatorError } from '../basics/operator-error.js';
import { Refusal } from '../basics/refusal.js';
import { sendProblem } from '../http/problems.js';

/** Longer than the idle time of common load balancers, so that they close a connection first. */
const KEEP_ALIVE_MS = 65_000;
const REQUEST_TIMEOUT_MS = 60_000;
const IDLE_CHECK_MS = 50;

const unavailable =
  (code: string, detail: string): RequestListener =>
  (request, response) => {
    response.setHeader('connection', 'close');
    sendProblem(request, response, new Refusal(503, code, detail, { retry_after: 1 }));
  };

/** The HTTP port. It is taken first, so that a port in use stops the start before anything is sent. */
export class Listener {
  handler = unavailable('starting', 'The service is starting.');
  private readonly server: Server = createServer(
    { keepAliveTimeout: KEEP_ALIVE_MS, requestTimeout: REQUEST_TIMEOUT_MS },
    (request, response) => this.handler(request, response),
  );

  /** Gives the port that was taken. */
  async listen(host: string, port: number): Promise<number> {
    try {
      await once(this.server.listen({ host, port, backlog: 4096 }), 'listening');
    } catch (error) {
      throw new OperatorError(`HOST and PORT cannot be used: ${(error as Error).message}`);
    }
    return (this.server.address() as AddressInfo).port;
  }

  /** Takes no more requests, and waits a while for those in flight. */
  async close(graceMs: number): Promise<void> {
    this.handler = unavailable('shutting_down', 'This instance is shutting down.');
    const closed = new Promise((resolve) => this.server.close(resolve));
    // A connection that is busy now becomes idle later, and nothing else would close it then.
    const idle = setInterval(() => this.server.closeIdleConnections(), IDLE_CHECK_MS);
    const overdue = setTimeout(() => this.server.closeAllConnections(), graceMs);
    await closed;
    clearInterval(idle);
    clearTimeout(overdue);
  }
}

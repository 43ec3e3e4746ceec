import { connectionOver, type Connection } from './connection.js';
import type { Dialer } from './dialer.js';
import type { Target } from './target.js';
import { Turnstile } from './turnstile.js';

/** Bounds the memory and file descriptors that many origins, each called once, would hold. */
const MAX_IDLE = 2048;

/**
 * Keeps idle connections for reuse. undici's Pool does not know which address a connection went to, and scans all of
 * an origin's clients for each request.
 */
export class ConnectionPool {
  /** A stack for each origin, so that the connections a burst left over stay unused and time out. */
  private readonly byOrigin = new Map<string, Connection[]>();
  private readonly oldestFirst = new Set<Connection>();
  private readonly turnstile = new Turnstile();

  constructor(private readonly dialer: Dialer) {}

  /** An idle connection to one of these addresses. Those to an address that the name has lost are closed. */
  take(origin: string, addresses: readonly string[]): Connection | undefined {
    const idle = this.byOrigin.get(origin);
    for (let connection = idle?.at(-1); connection; connection = idle?.at(-1)) {
      this.forget(connection);
      if (!connection.socket.destroyed && addresses.includes(connection.address)) return connection;
      connection.socket.destroy();
    }
    return undefined;
  }

  /** For whoever found none: the next connection that comes free, or undefined when it is their turn to open one. */
  next(target: Target, addresses: readonly string[], first: boolean): Promise<Connection | undefined> {
    return new Promise((resolve) =>
      this.turnstile.wait(target, first, () => resolve(this.take(target.origin, addresses))),
    );
  }

  async open(target: Target, addresses: readonly string[], timeoutMs: number): Promise<Connection> {
    const connection = connectionOver(await this.dialer.dial(target, addresses, timeoutMs), target.origin);
    connection.socket.once('close', () => this.forget(connection));
    return connection;
  }

  release(connection: Connection): void {
    if (connection.socket.destroyed) return;
    const idle = this.byOrigin.get(connection.origin);
    if (idle) idle.push(connection);
    else this.byOrigin.set(connection.origin, [connection]);
    this.oldestFirst.add(connection);
    this.turnstile.freed(connection.origin);
    this.trimTo(MAX_IDLE);
  }

  close(): void {
    this.trimTo(0);
  }

  private trimTo(size: number): void {
    if (this.oldestFirst.size <= size) return;
    for (const connection of this.oldestFirst) {
      this.forget(connection);
      connection.socket.destroy();
      if (this.oldestFirst.size <= size) return;
    }
  }

  private forget(connection: Connection): void {
    const idle = this.byOrigin.get(connection.origin);
    if (!idle || !this.oldestFirst.delete(connection)) return;
    idle.splice(idle.lastIndexOf(connection), 1);
    if (idle.length === 0) this.byOrigin.delete(connection.origin);
  }
}

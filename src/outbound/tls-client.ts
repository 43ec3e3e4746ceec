import { isIP, type Socket } from 'node:net';
import { connect, createSecureContext, type SecureContext, type TLSSocket } from 'node:tls';
import { LRUCache } from 'lru-cache';
import { ready } from './connector.js';
import { failureOf, NetworkError } from './network-error.js';
import type { Target } from './target.js';

/** Encrypts open sockets, and verifies the peer against the target's name. */
export class TlsClient {
  // A resumed session shows no certificate. So it serves only the origin that it was verified for, and not for long.
  private readonly sessions = new LRUCache<string, Buffer>({ max: 10_000, ttl: 5 * 60_000 });

  /** The default context trusts Node's authorities and NODE_EXTRA_CA_CERTS. */
  constructor(private readonly secureContext: SecureContext = createSecureContext()) {}

  async secure(socket: Socket, { origin, host }: Target, signal: AbortSignal): Promise<TLSSocket> {
    const encrypted = connect({
      socket,
      host,
      servername: isIP(host) ? undefined : host,
      secureContext: this.secureContext,
      session: this.sessions.get(origin),
      ALPNProtocols: ['http/1.1'],
      // Said outright, since NODE_TLS_REJECT_UNAUTHORIZED changes the default.
      rejectUnauthorized: true,
    });
    encrypted.on('session', (session) => {
      if (encrypted.authorized && !encrypted.isSessionReused()) this.sessions.set(origin, session);
    });

    try {
      return await ready(encrypted, 'secureConnect', signal);
    } catch (error) {
      this.sessions.delete(origin);
      const failure = signal.aborted ? 'tls_timeout' : failureOf(error, 'tls_handshake_failed');
      throw new NetworkError(failure === 'connection_reset' ? 'tls_handshake_failed' : failure);
    }
  }
}

import { once } from 'node:events';
import { request, type IncomingMessage } from 'node:http';
import { isIPv6, type Socket } from 'node:net';
import { connectDirectly, type Connector } from './connector.js';
import { NetworkError } from './network-error.js';
import { targetOf } from './target.js';
import type { TlsClient } from './tls-client.js';

/** Tunnels through an HTTP or HTTPS proxy. It is given the checked address, so it looks up no name of its own. */
export function proxyConnector(proxyUrl: string, tls: TlsClient): Connector {
  const proxy = targetOf(new URL(proxyUrl));
  const credentials = proxy.authorization ? { 'proxy-authorization': proxy.authorization } : {};

  async function reachProxy(signal: AbortSignal): Promise<Socket> {
    const socket = await connectDirectly(proxy.host, proxy.port, signal);
    return proxy.secure ? tls.secure(socket, proxy, signal) : socket;
  }

  return async (address, port, signal) => {
    const socket = await reachProxy(signal).catch(() => {
      throw new NetworkError('proxy_unreachable');
    });

    const path = `${isIPv6(address) ? `[${address}]` : address}:${port}`;
    const headers = { host: path, connection: 'keep-alive', ...credentials };
    const asking = request({ method: 'CONNECT', path, headers, createConnection: () => socket }).end();
    const [{ statusCode = 0 }] = (await once(asking, 'connect').catch(() => {
      throw new NetworkError(signal.aborted ? 'connect_timeout' : 'proxy_refused');
    })) as [IncomingMessage];
    if (statusCode >= 200 && statusCode < 300) return socket;

    socket.destroy();
    // A proxy reports with 5xx that it tried and could not reach the target.
    throw new NetworkError(statusCode >= 500 ? 'unreachable' : 'proxy_refused');
  };
}

import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { addAbortSignal } from 'node:stream';

/** Opens a byte stream to one checked IP address. An abort closes it, open or not. */
export type Connector = (address: string, port: number, signal: AbortSignal) => Promise<Socket>;

export const connectDirectly: Connector = (host, port, signal) =>
  ready(connect({ host, port, noDelay: true }), 'connect', signal);

export async function ready<S extends Socket>(
  socket: S,
  event: 'connect' | 'secureConnect',
  signal: AbortSignal,
): Promise<S> {
  // Unheard, an error between two owners of the socket would end the process. And a TLS alert leaves the socket open,
  // so that undici would report the close that follows in its place.
  socket.on('error', () => socket.destroy());
  await once(addAbortSignal(signal, socket), event);
  return socket;
}

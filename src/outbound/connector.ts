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
  // An error between two owners of the socket would otherwise end the process. The next owner finds it closed.
  socket.on('error', () => undefined);
  await once(addAbortSignal(signal, socket), event);
  return socket;
}

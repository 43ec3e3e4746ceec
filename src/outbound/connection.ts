import type { Socket } from 'node:net';
import { Client, errors } from 'undici';
import type { Dialed } from './dialer.js';

/** One open socket that speaks HTTP/1.1, one request at a time. It never connects again. */
export interface Connection extends Dialed {
  origin: string;
  client: Client;
}

const OPTIONS: Client.Options = {
  // undici's timers only measure silence. An exchange has a deadline of its own.
  headersTimeout: 0,
  bodyTimeout: 0,
  maxHeaderSize: 64 * 1024,
  // Just under the 5 s of Apache and Node. A server's Keep-Alive header may ask for more, up to the maximum.
  keepAliveTimeout: 4_000,
  keepAliveTimeoutThreshold: 1_000,
  keepAliveMaxTimeout: 30_000,
};

export function connectionOver({ socket, address }: Dialed, origin: string): Connection {
  return { origin, address, socket, client: new Client(origin, { ...OPTIONS, connect: handOver(socket) }) };
}

/** undici gets this socket and no way to open another, so it cannot reach an address that the guard has not seen. */
function handOver(socket: Socket): Client.Options['connect'] {
  return (_options, callback) => {
    // undici stalls when it is called back at once.
    queueMicrotask(() => {
      // Not a SocketError: undici answers that by connecting again, without end.
      if (socket.destroyed) callback(Object.assign(new errors.UndiciError(), { code: 'ECONNRESET' }), null);
      else callback(null, socket);
    });
  };
}

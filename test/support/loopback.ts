import { once } from 'node:events';
import type { AddressInfo, Server, Socket } from 'node:net';

/** Starts any TCP, TLS or HTTP server on loopback. Closing it cuts its connections. */
export async function listenOnLoopback(server: Server, { host = '127.0.0.1', port = 0 } = {}) {
  const sockets = new Set<Socket>();
  let accepted = 0;
  server.on('connection', (socket) => {
    accepted++;
    sockets.add(socket);
    socket.on('close', () => sockets.delete(socket)).on('error', () => undefined);
  });
  await once(server.listen({ host, port, backlog: 4096 }), 'listening');

  return {
    port: (server.address() as AddressInfo).port,
    connections: () => ({ accepted, open: sockets.size }),
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      for (const socket of sockets) socket.destroy();
      await closed;
    },
  };
}

import { once } from 'node:events';
import { Socket } from 'node:net';
import { ConnectionPool } from '../../src/outbound/connection-pool.js';
import { Dialer } from '../../src/outbound/dialer.js';
import { targetOf } from '../../src/outbound/target.js';
import { TlsClient } from '../../src/outbound/tls-client.js';

test('10,000 origins keep only the newest connections, and leave nothing behind once those close', async () => {
  const pool = new ConnectionPool(new Dialer(async () => new Socket(), new TlsClient()));
  const sockets: Socket[] = [];
  for (let i = 0; i < 10_000; i++) {
    const connection = await pool.open(targetOf(new URL(`http://site-${i}.example.com`)), ['127.0.0.1'], 60_000);
    sockets.push(connection.socket);
    pool.release(connection);
  }
  const open = sockets.filter((socket) => !socket.destroyed);
  expect(open).toHaveLength(2048);
  expect(sockets.indexOf(open[0])).toBe(10_000 - 2048);

  await Promise.all(open.map((socket) => once(socket.destroy(), 'close')));
  expect([pool['byOrigin'].size, pool['oldestFirst'].size]).toEqual([0, 0]);
});

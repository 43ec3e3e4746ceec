import { connect, createServer } from 'node:net';
import { listenOnLoopback } from '../../support/loopback.js';

/** Stands between the service and a store that other tests share, so that it can stall for this service alone. */
export async function startRelay(storeUrl: string) {
  const url = new URL(storeUrl);
  const store = { host: url.hostname, port: Number(url.port) };
  let stalls: ((chunk: Buffer) => boolean) | undefined;
  const held: (() => void)[] = [];

  const server = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ ...store, noDelay: true });
    upstream.on('error', () => client.destroy()).pipe(client);
    client.on('close', () => upstream.destroy());
    client.on('data', (chunk: Buffer) => {
      if (!stalls?.(chunk)) return void upstream.write(chunk);
      client.pause();
      held.push(() => {
        upstream.write(chunk);
        client.resume();
      });
    });
  });
  const listening = await listenOnLoopback(server);
  url.host = `127.0.0.1:${listening.port}`;

  return {
    ...listening,
    url: url.href,
    /** Holds a connection from the first chunk that matches. */
    stall(matching: (chunk: Buffer) => boolean = () => true) {
      stalls = matching;
    },
    resume() {
      stalls = undefined;
      for (const pass of held.splice(0)) pass();
    },
  };
}

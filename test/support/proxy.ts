import http from 'node:http';
import https from 'node:https';
import { connect } from 'node:net';
import { pipeline } from 'node:stream';
import { issueCertificate } from '../../src/local/certificates.js';
import { listenOnLoopback } from './loopback.js';
import { authority } from './receiver.js';

interface ProxyOptions {
  secure?: boolean;
  /** `user:password` that a client must present. */
  credentials?: string;
}

/** A CONNECT proxy on loopback that records what it is asked for, and tunnels to 127.x.x.x only. */
export async function startProxy({ secure = false, credentials }: ProxyOptions = {}) {
  const tunnels: { target: string; headers: http.IncomingHttpHeaders }[] = [];
  const server = secure
    ? https.createServer(await issueCertificate(await authority(), { names: ['127.0.0.1'] }))
    : http.createServer();

  server.on('connect', ({ url: target = '', headers }, client) => {
    tunnels.push({ target, headers });
    client.on('error', () => undefined);
    const refuse = (status: number) => client.end(`HTTP/1.1 ${status} ${http.STATUS_CODES[status]}\r\n\r\n`);
    const expected = credentials && `Basic ${Buffer.from(credentials).toString('base64')}`;
    if (expected && headers['proxy-authorization'] !== expected) return refuse(407);
    const [, host, port] = /^(127(?:\.\d+){3}):(\d+)$/.exec(target) ?? [];
    if (!host) return refuse(403);

    const upstream = connect(Number(port), host, () => {
      client.write('HTTP/1.1 200 Connection established\r\n\r\n');
      upstream.removeAllListeners('error');
      pipeline(client, upstream, client, () => upstream.destroy());
    }).on('error', () => refuse(502));
  });
  const listening = await listenOnLoopback(server);

  return { ...listening, url: `${secure ? 'https' : 'http'}://127.0.0.1:${listening.port}`, tunnels };
}

// What the baseline and the ceiling share. Each runs as a process of its own, started by start.ts.
import { createHash, timingSafeEqual } from 'node:crypto';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Agent } from 'undici';
import { DEFAULT_CATALOG } from '../../src/catalog/default-catalog.js';
import { headerNames, sign } from '../../src/signing/signature.js';
import { post } from '../support/post.js';
import type { Workspace } from '../support/system.js';

export interface Delivery {
  id: string;
  workspace: string;
  place: number;
  event: string;
  data: unknown;
}

/** Held in memory, as a warm cache would hold them. */
export const webhooks = new Map<string, { origin: string; path: string; secret: string }[]>();

const HEADERS = headerNames(DEFAULT_CATALOG.brand);
const agent = new Agent({ connections: 256, connectTimeout: 5000, headersTimeout: 10_000, bodyTimeout: 10_000 });

const digest = (text: string) => createHash('sha256').update(text).digest();
const TOKEN = digest(`Bearer ${process.env.TOKEN}`);

export const mayPublish = (authorization = '') => timingSafeEqual(digest(authorization), TOKEN);

export async function deliver({ id, workspace, place, event, data }: Delivery): Promise<void> {
  const { origin, path, secret } = webhooks.get(workspace)![place]!;
  const body = Buffer.from(JSON.stringify({ id, event, created_at: new Date().toISOString(), data }));
  const timestamp = String(Math.floor(Date.now() / 1000));
  const headers = {
    'Content-Type': 'application/json',
    'User-Agent': 'Benchmark/1.0',
    [HEADERS.event]: event,
    [HEADERS.delivery_id]: id,
    [HEADERS.timestamp]: timestamp,
    [HEADERS.signature]: sign(secret, timestamp, id, body),
    [HEADERS.signature_version]: 'v1',
  };
  const { status } = await post(agent, { origin, path, headers, body }, 200);
  if (status >= 300) throw new Error(`The receiver answered ${status}`);
}

/** Listens on loopback, tells the benchmark where, and takes its workspaces. */
export function serve(server: Server): void {
  process.on('disconnect', () => process.exit());
  process.on('message', ({ id, hooks }: Workspace) => {
    const targets = hooks.map(({ url, secret }) => ({
      origin: new URL(url).origin,
      path: new URL(url).pathname,
      secret,
    }));
    webhooks.set(id, targets);
    process.send!(id);
  });
  server.keepAliveTimeout = 120_000;
  server.listen(0, '127.0.0.1', () => process.send!((server.address() as AddressInfo).port));
}

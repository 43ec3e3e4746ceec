import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Agent, request } from 'undici';
import { EventStoreLog } from '../../src/stores/eventstore/eventstore-log.js';
import { freePort, freshPrefix, type Server, startEventStore } from './servers.js';
import { until } from './until.js';

/** The script that secures the event store in docker-compose.yml. */
const CERTIFICATES = fileURLToPath(new URL('../../docker/certificates.sh', import.meta.url));

export type Cluster = Awaited<ReturnType<typeof startCluster>>;

/** EventStoreDB with TLS and users, as one node or several, ready for calls. */
export async function startCluster(size: number) {
  const directory = mkdtempSync(join(tmpdir(), 'linkharbor-certificates-'));
  const [caDirectory, nodeDirectory] = [join(directory, 'authority'), join(directory, 'node')];
  execFileSync('sh', [CERTIFICATES, caDirectory, nodeDirectory], { stdio: 'pipe' });
  const caFile = join(caDirectory, 'ca.crt');
  const tls = {
    caDirectory,
    caFile,
    certificateFile: join(nodeDirectory, 'node.crt'),
    keyFile: join(nodeDirectory, 'node.key'),
  };
  const ports = await Promise.all(Array.from({ length: 2 * size }, freePort));
  const hosts = ports.slice(0, size).map((port) => `127.0.0.1:${port}`);
  const url = `esdb://admin:changeit@${hosts.join()}?tlsCAFile=${caFile}`;
  const dispatcher = new Agent({ connect: { ca: readFileSync(caFile) } });
  const nodes: Server[] = [];

  const start = async (_host: string, n: number) => {
    const peers = `--cluster-size ${size} --discover-via-dns=false --gossip-seed ${hosts.toSpliced(n, 1).join()}`;
    const args = size > 1 ? `${peers} --replication-port ${ports[n + size]}`.split(' ') : [];
    nodes.push(await startEventStore({ tls, port: ports[n], args }));
  };
  const close = async () => {
    await Promise.all([dispatcher.destroy(), ...nodes.map((node) => node.stop())]);
    rmSync(directory, { recursive: true });
  };
  const nodeThatIs = (state: 'leader' | 'follower') =>
    until(() =>
      Promise.any(
        nodes.map(async (node) => {
          const reply = await request(`https://127.0.0.1:${node.port}/info`, { dispatcher });
          if (((await reply.body.json()) as any).state === state) return node;
          throw new Error(`This node is no ${state}`);
        }),
      ),
    );

  const log = new EventStoreLog(url, { prefix: freshPrefix() });
  try {
    await Promise.all(hosts.map(start));
    await until(async () => Number.isInteger(await log.head()), 60_000);
  } catch (error) {
    await close();
    throw error;
  } finally {
    await log.close();
  }
  return { url, hosts: hosts.join(), caFile, nodes, nodeThatIs, close };
}

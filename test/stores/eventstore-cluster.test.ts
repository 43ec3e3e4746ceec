import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Agent, request } from 'undici';
import { NO_STREAM, START } from '../../src/log/event-log.js';
import { EventStoreLog } from '../../src/stores/eventstore/eventstore-log.js';
import { findEventStore, freePort, freshPrefix, type Server, startEventStore } from '../support/servers.js';
import { closing, collect, describeIf, eventually, fact, follower, mayStart, range } from './support.js';

function issueCertificates(directory: string) {
  const create = (command: string) =>
    execFileSync('openssl', `req -x509 -newkey rsa:2048 -nodes -days 2 ${command}`.split(' '), {
      cwd: directory,
      stdio: 'pipe',
    });
  mkdirSync(join(directory, 'ca'));
  create('-subj /CN=authority -keyout ca.key -out ca/ca.crt');
  create(
    '-subj /CN=node -keyout node.key -out node.crt -CA ca/ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE ' +
      '-addext subjectAltName=IP:127.0.0.1 -addext extendedKeyUsage=serverAuth,clientAuth ' +
      '-addext keyUsage=digitalSignature,keyEncipherment',
  );
  const [certificateFile, keyFile, caDirectory, caFile] = ['node.crt', 'node.key', 'ca', 'ca/ca.crt'].map((name) =>
    join(directory, name),
  );
  return { certificateFile, keyFile, caDirectory, caFile };
}

describeIf(mayStart(findEventStore()))('The log on a secured cluster of three', () => {
  let directory: string;
  let caFile: string;
  let all: string;
  const nodes: Server[] = [];
  const host = (port: number) => `127.0.0.1:${port}`;
  const url = (hosts: string, user = 'admin:changeit@', scheme = 'esdb') =>
    `${scheme}://${user}${hosts}?tlsCAFile=${caFile}`;
  const open = (address: string, prefix = freshPrefix()) => closing(new EventStoreLog(address, { prefix }));

  const nodeThatIs = (state: string) =>
    eventually(async () => {
      const dispatcher = closing(new Agent({ connect: { ca: readFileSync(caFile) } }));
      const states = nodes.map(async (node) => {
        const reply = await request(`https://${host(node.port)}/info`, { dispatcher });
        expect(((await reply.body.json()) as any).state).toBe(state);
        return node;
      });
      return Promise.any(states);
    });

  beforeAll(async () => {
    directory = mkdtempSync(join(tmpdir(), 'linkharbor-certificates-'));
    const tls = issueCertificates(directory);
    const ports = await Promise.all(range(6).map(freePort));
    const hosts = ports.slice(0, 3).map(host);
    [caFile, all] = [tls.caFile, hosts.join()];
    const start = async (n: number) => {
      const seeds = hosts.toSpliced(n, 1).join();
      const args = `--cluster-size 3 --discover-via-dns=false --gossip-seed ${seeds} --replication-port ${ports[n + 3]}`;
      nodes.push(await startEventStore({ tls, port: ports[n], args: args.split(' ') }));
    };
    await Promise.all(range(3).map(start));
    const log = new EventStoreLog(url(all), { prefix: freshPrefix() });
    await eventually(() => log.head()).finally(() => log.close());
  }, 180_000);

  afterAll(async () => {
    await Promise.all(nodes.map((node) => node.stop()));
    rmSync(directory, { recursive: true });
  });

  it('reaches the leader by a list of nodes, by discovery, and through a follower', async () => {
    const prefix = freshPrefix();
    const other = host((await nodeThatIs('follower')).port);
    const urls = [
      url(all),
      url(other, 'admin:chang%65it@', 'kurrentdb+discover'),
      url(other),
      `${url(all)}&nodePreference=follower`,
    ];
    for (const [n, address] of urls.entries()) {
      await open(address, prefix).append('a', n - 1, [fact()]);
      expect(await open(address, prefix).read('a')).toHaveLength(n + 1);
    }
  });

  it('says that the password is wrong, and does not show it', async () => {
    const log = open(url(all, 'admin:hunter2@'));
    await expect(log.head()).rejects.toThrow(/^(?!.*hunter2).*refused the user name or password/);
    await expect(log.append('a', NO_STREAM, [fact()])).rejects.toThrow('refused the user name or password');
  });

  it('says that a user is needed', async () => {
    await expect(open(url(all, '')).head()).rejects.toThrow('must name a user');
  });

  it('says that the certificate is not trusted', async () => {
    for (const hosts of [all, host(nodes[0].port)]) {
      await expect(open(`esdb://admin:changeit@${hosts}`).head()).rejects.toThrow(/certificate .* is not trusted/);
    }
  });

  it.each(['SIGSTOP', 'SIGKILL'] as const)(
    'goes on unaided when the leader gets %s',
    async (signal) => {
      const log = open(url(all));
      const reader = follower(log, START);
      await eventually(() => log.append('before', NO_STREAM, [fact()]));
      await reader.has(1);
      const leader = await nodeThatIs('leader');
      await leader.kill(signal);
      let tries = 0;
      await eventually(() => log.append(`after-${tries++}`, NO_STREAM, [fact()]));
      await eventually(async () => expect(reader.events).toEqual(await collect(log.replay(START))));
      expect(reader.events.at(-1)!.stream).toBe(`after-${tries - 1}`);
      await leader.restart();
    },
    120_000,
  );
});

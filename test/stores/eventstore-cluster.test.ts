import { NO_STREAM, START } from '../../src/log/event-log.js';
import { EventStoreLog } from '../../src/stores/eventstore/eventstore-log.js';
import { type Cluster, startCluster } from '../support/cluster.js';
import { findEventStore, freshPrefix } from '../support/servers.js';
import { closing, collect, describeIf, eventually, fact, follower, mayStart } from './support.js';

describeIf(mayStart(findEventStore()))('The log on a secured cluster of three', () => {
  let cluster: Cluster;
  let all: string;
  const host = (port: number) => `127.0.0.1:${port}`;
  const url = (hosts: string, user = 'admin:changeit@', scheme = 'esdb') =>
    `${scheme}://${user}${hosts}?tlsCAFile=${cluster.caFile}`;
  const open = (address: string, prefix = freshPrefix()) => closing(new EventStoreLog(address, { prefix }));

  beforeAll(async () => {
    cluster = await startCluster(3);
    all = cluster.hosts;
  }, 180_000);

  afterAll(() => cluster?.close());

  it('reaches the leader by a list of nodes, by discovery, and through a follower', async () => {
    const prefix = freshPrefix();
    const other = host((await cluster.nodeThatIs('follower')).port);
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
    for (const hosts of [all, host(cluster.nodes[0].port)]) {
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
      const leader = await cluster.nodeThatIs('leader');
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

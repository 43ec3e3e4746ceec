import { MongoClient } from 'mongodb';
import { START } from '../../src/log/event-log.js';
import { MongoViewStore } from '../../src/stores/mongodb/mongo-views.js';
import { ViewsUnavailable } from '../../src/views/view-store.js';
import { findMongo, freshMongoUrl, type Server, startMongo } from '../support/servers.js';
import { afterTest, closing, describeIf, eventually, mayStart, range } from './support.js';

const table = { name: 'deliveries', indexes: [['outcome'], ['event', 'outcome']] };
const row = (n: number) => ({
  id: String(10_000 + n),
  position: n,
  keys: { event: `${n % 7}`, outcome: `${n % 5}` },
  data: n,
});
const open = (url: string) => closing(new MongoViewStore(url));

it.each([
  'mongo://a:hunter2@127.0.0.1',
  'mongodb://a:hunter2@',
  'mongodb://a:hunter2/x@127.0.0.1',
  'mongodb://a:hunter2@127.0.0.1:port',
  'mongodb://a:hunter2',
])('The MongoDB adapter refuses %s without showing the password', (url) =>
  expect(() => open(url)).toThrow(/^The MongoDB URL(?!.*hunter2)/s),
);

describeIf(mayStart(findMongo()))('The views on a MongoDB of their own', () => {
  let server: Server;
  beforeAll(async () => void (server = await startMongo()), 120_000);
  afterAll(() => server.stop());

  it.each([
    ['', 'linkharbor'],
    ['/?appName=a', 'linkharbor'],
    ['/named?appName=a', 'named'],
  ])('with a URL that ends in "%s" live in the database %s, beside collections of others', async (ending, name) => {
    const db = closing(new MongoClient(server.url)).db(name);
    await db.collection('one.files').insertOne({});
    const collections = async () => (await db.listCollections().toArray()).map((found) => found.name).sort();
    const store = open(server.url + ending);
    await store.open('one', []);
    expect(await collections()).toEqual(['one.checkpoint', 'one.files']);
    await store.drop('one');
    expect([await collections(), await store.names()]).toEqual([['one.files'], []]);
  });

  it('say that the password is wrong', async () => {
    await expect(open(server.url.replace('//', '//a:hunter2@')).current()).rejects.toThrow('user name or password');
  });

  it('examine no more rows than a scan returns', async () => {
    const url = freshMongoUrl(server.url);
    const views = await open(url).open('one', [table]);
    await views.put(table, range(3000).map(row));
    const db = closing(new MongoClient(url)).db();
    await db.command({ profile: 2 });
    for (const keys of [{}, { outcome: '1' }, { outcome: '1', event: '2' }] as any[]) {
      for (const descending of [false, true])
        await views.scan(table, { keys, after: '11', before: '12', descending, limit: 5 });
    }
    const scans = await db
      .collection('system.profile')
      .find({ 'command.hint': { $exists: true } })
      .toArray();
    expect(scans.map((scan) => [scan.keysExamined, scan.docsExamined, scan.hasSortStage])).toEqual(
      Array(6).fill([5, 5, undefined]),
    );
  });

  it('keep their rows through a crash, and resume unaided, even if never connected before', async () => {
    const url = freshMongoUrl(server.url);
    const views = await open(url).open('one', [table]);
    await views.put(table, [row(1)]);
    await server.kill();
    const late = open(url);
    const calls = [views.put(table, [row(2)]), views.checkpoint(), late.current()];
    await Promise.all(calls.map((call) => expect(call).rejects.toThrow(ViewsUnavailable)));
    await server.restart();
    expect(await eventually(() => views.scan(table, { limit: 5 }))).toEqual([row(1)]);
    expect(await eventually(() => late.names())).toEqual(['one']);
  });

  it('give up on a frozen server, and resume when it wakes', async () => {
    const store = open(freshMongoUrl(server.url));
    const views = await store.open('one', [table]);
    await server.kill('SIGSTOP');
    afterTest(() => server.kill('SIGCONT'));
    const calls = [views.put(table, [row(1)]), views.scan(table, { limit: 1 }), store.current()];
    await Promise.all(calls.map((call) => expect(call).rejects.toThrow(ViewsUnavailable)));
    await server.kill('SIGCONT');
    expect(await eventually(() => views.advance(START, { position: 1, event: 'e' }))).toBe(true);
  });

  it('close while the server is frozen', async () => {
    const store = open(freshMongoUrl(server.url));
    await store.open('one', [table]);
    await server.kill('SIGSTOP');
    afterTest(() => server.kill('SIGCONT'));
    await expect(store.close()).resolves.toBeUndefined();
  });
});

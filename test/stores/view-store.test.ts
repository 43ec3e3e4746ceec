import fc from 'fast-check';
// A thread cannot run TypeScript, so that adapter is tested as it is built.
import { ThreadedViewStore } from '../../dist/src/stores/sqlite/threaded-views.js';
import * as built from '../../dist/src/views/view-store.js';
import { START } from '../../src/log/event-log.js';
import { MongoViewStore } from '../../src/stores/mongodb/mongo-views.js';
import { SqliteViewStore } from '../../src/stores/sqlite/sqlite-views.js';
import { type Views, type ViewStore, ViewsUnavailable } from '../../src/views/view-store.js';
import { freshMongoUrl } from '../support/servers.js';
import { closing, describeIf, range, temporaryDirectory } from './support.js';

const url = process.env.TEST_MONGODB_URL;
const table = { name: 'deliveries', indexes: [['outcome'], ['event', 'outcome']] };
const other = { name: 'other', indexes: [] };
const row = (id: string, position = 1, keys = {}, data: unknown = null) => ({ id, position, keys, data });
const generation = (name: string) => ({ name, logId: 'log', sharedLog: false, version: 1 });

describe('The views on SQLite', () =>
  contract(() => {
    const directory = temporaryDirectory();
    return () => new SqliteViewStore(directory);
  }));

describe('The views on SQLite, on a thread', () =>
  contract(() => {
    const directory = temporaryDirectory();
    return () => ThreadedViewStore.start(directory);
  }, built.ViewsUnavailable));

describeIf(url)('The views on MongoDB', () =>
  contract(() => {
    const database = freshMongoUrl(url!);
    return () => new MongoViewStore(database);
  }),
);

function contract(create: () => () => ViewStore | Promise<ViewStore>, Unavailable = ViewsUnavailable) {
  let store: ViewStore;
  let rival: ViewStore;
  let views: Views;

  beforeEach(async () => {
    const open = create();
    [store, rival] = [closing(await open()), closing(await open())];
    views = await store.open('one', [table, other]);
  });

  it('writes the same whether or not a row is said to be stored', async () => {
    await views.put(table, [row('older', 1), row('newer', 3)]);
    await views.put(
      table,
      ['older', 'newer', 'absent'].map((id) => ({ ...row(id, 2), likelyStored: true })),
    );
    expect(await views.scan(table, { limit: 5 })).toEqual([row('absent', 2), row('newer', 3), row('older', 2)]);
  });

  it('starts empty', async () => {
    await views.put(table, []);
    expect(await store.current()).toBeUndefined();
    expect(await views.checkpoint()).toEqual({ position: START, event: '' });
    expect([await views.get(table, []), await views.get(table, ['a'])]).toEqual([[], []]);
    expect(await views.scan(table, { limit: 5 })).toEqual([]);
  });

  it('returns any JSON unchanged', async () => {
    const odd = JSON.parse('{"a.b":1,"$set":{"":2},"__proto__":{"x":"\\u0000\\ud800"},"2":[null]}');
    const values = [odd, null, '', 0, ...fc.sample(fc.jsonValue(), { seed: 1, numRuns: 200 })];
    const rows = values.map((data, n) => row(String(1000 + n), 2 ** 40 + n, { unindexed: '$x' }, data));
    await views.put(table, rows);
    expect(JSON.stringify(await views.scan(table, { limit: 1000 }))).toBe(JSON.stringify(rows));
    expect(
      await views.get(
        table,
        rows.map(({ id }) => id),
      ),
    ).toHaveLength(rows.length);
    expect(await views.scan(other, { limit: 1 })).toEqual([]);
  });

  it('replaces a row only with a newer one, and moves it in the indexes', async () => {
    await views.put(
      table,
      ['a', 'b', 'c'].map((id) => row(id, 5, { outcome: 'pending' })),
    );
    await views.put(
      table,
      ['a', 'b', 'c', 'd'].map((id, n) => row(id, 4 + n, { outcome: 'failed' })),
    );
    const ids = async (outcome: string) => (await views.scan(table, { keys: { outcome }, limit: 9 })).map((r) => r.id);
    expect([await ids('pending'), await ids('failed')]).toEqual([
      ['a', 'b'],
      ['c', 'd'],
    ]);
  });

  it('keeps the newest rows when writers race', async () => {
    const writers = [views, await rival.open('one', [table])];
    await Promise.all(
      [3, 8, 1, 9, 2, 7].map((at, n) =>
        writers[n % 2].put(
          table,
          range(50).map((id) => row(`${id}`, at)),
        ),
      ),
    );
    expect((await views.scan(table, { limit: 99 })).map(({ position }) => position)).toEqual(range(50).map(() => 9));
  });

  it('scans by keys and range, in byte order, either way', async () => {
    const id = fc.string({ unit: fc.constantFrom(...'aAb1:$%_ ~'), maxLength: 3 });
    const [event, outcome] = [fc.constantFrom('x', 'X', '$ne'), fc.constantFrom('', '1', '01')];
    const ids = new Set(fc.sample(id, { seed: 2, numRuns: 400 }));
    const keys = fc.sample(fc.record({ event, outcome }, { requiredKeys: ['event'] }), { seed: 3, numRuns: ids.size });
    const rows = [...ids].sort().map((name, n) => row(name, 1, { ...keys[n] }));
    await views.put(table, rows.toReversed());
    const scans = fc.record(
      {
        keys: fc.oneof(fc.constant({}), fc.record({ outcome }), fc.record({ outcome, event })),
        after: id,
        before: id,
        descending: fc.boolean(),
        limit: fc.nat(150),
      },
      { requiredKeys: ['limit'] },
    );
    const property = fc.asyncProperty(scans, async (scan) => {
      const matches = rows
        .filter((r) => Object.entries(scan.keys ?? {}).every(([key, value]) => r.keys[key] === value))
        .filter(
          (r) => (scan.after === undefined || r.id > scan.after) && (scan.before === undefined || r.id < scan.before),
        );
      expect(await views.scan(table, scan)).toEqual(
        (scan.descending ? matches.reverse() : matches).slice(0, scan.limit),
      );
    });
    await fc.assert(property, { seed: 4, numRuns: 200 });
  });

  it('refuses a scan that no index serves', async () => {
    await expect(views.scan(table, { keys: { event: 'x' }, limit: 1 })).rejects.toThrow('no index on event');
  });

  it('moves the checkpoint only from where it stands, and keeps it when opened again', async () => {
    const moves = await Promise.all([4, 5].map((position) => views.advance(START, { position, event: 'e' })));
    expect(moves.filter(Boolean)).toHaveLength(1);
    const again = await rival.open('one', [table]);
    expect(await again.checkpoint()).toEqual({ position: moves[0] ? 4 : 5, event: 'e' });
  });

  it('moves the pointer only from what it names', async () => {
    expect(await store.switchTo('one', generation('two'))).toBe(false);
    const firsts = await Promise.all([store, rival].map((each) => each.switchTo(undefined, generation('one'))));
    expect(firsts.filter(Boolean)).toHaveLength(1);
    expect(await store.switchTo('two', generation('three'))).toBe(false);
    expect(await store.switchTo('one', generation('two'))).toBe(true);
    expect(await rival.current()).toEqual(generation('two'));
  });

  it('drops one generation, which those who have it open notice', async () => {
    const next = await rival.open('one_more', [table]);
    await Promise.all([views.put(table, [row('old')]), next.put(table, [row('new')])]);
    expect((await store.names()).sort()).toEqual(['one', 'one_more']);
    await rival.drop('one');
    await rival.drop('one');
    expect(await store.names()).toEqual(['one_more']);
    await expect(views.checkpoint()).rejects.toThrow(Unavailable);
    await expect(views.scan(table, { limit: 1 })).rejects.toThrow(Unavailable);
    expect(await views.advance(START, { position: 1, event: 'e' })).toBe(false);
    expect(await next.scan(table, { limit: 9 })).toEqual([row('new')]);
    expect(await (await store.open('one', [table])).scan(table, { limit: 9 })).toEqual([]);
  });

  it('is unavailable once closed', async () => {
    await store.close();
    await expect(store.current()).rejects.toThrow(Unavailable);
    await expect(views.put(table, [row('a')])).rejects.toThrow(Unavailable);
  });
}

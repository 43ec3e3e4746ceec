import fc from 'fast-check';
import { TABLES } from '../../projections/all.js';
import { deliveryTable } from '../../projections/deliveries.js';
import { historyTable } from '../../projections/history.js';
import { HOUR_MS, hourTable } from '../../projections/hourly-stats.js';
import { START, type Stored } from '../../src/log/event-log.js';
import { serviceOrigin, stamp } from '../../src/log/origin.js';
import { eventIdOf } from '../../src/publications/ids.js';
import { firstDeliveries } from '../../src/publications/publication.js';
import { SqliteViewStore } from '../../src/stores/sqlite/sqlite-views.js';
import { gather } from '../../src/views/gather.js';
import { scratchDirectory } from '../audit/support.js';
import { batchScripts, projectInBatches } from '../support/batches.js';
import { forThisTest } from '../support/stacks.js';

const ORIGIN = serviceOrigin('acme');

function published(number: number, webhookIds: string[]) {
  const event_id = eventIdOf(`${String(number).padStart(8, '0')}-0000-4000-8000-000000000000`);
  return { event_id, event: 'page.published', webhook_ids: webhookIds, payload_bytes: 2, payload_digest: '' };
}

const logOf = (facts: [type: string, data: object, at: number][]): Stored[] =>
  facts.map(([type, data, at], position) => ({
    ...stamp([{ type, data }], ORIGIN, at)[0],
    stream: 'event-any',
    revision: position,
    position,
  }));

const deliveries = fc.array(fc.tuple(fc.constantFrom('a', 'b'), fc.nat(3 * HOUR_MS), fc.boolean(), fc.nat(500)), {
  minLength: 1,
  maxLength: 12,
});

const scripts = batchScripts(7);

test('rows are the same however the feed is cut into batches, and whichever are repeated', async () => {
  const store = forThisTest(new SqliteViewStore(scratchDirectory()));
  let runs = 0;

  async function rowsAfter(events: Stored[], script: number[][]) {
    const views = await store.open(`run_${runs++}`, TABLES);
    await projectInBatches(views, events, script);
    const tables = TABLES.filter((table) => table !== historyTable);
    const scans = tables.map(async (table) => [table.name, await views.scan(table, { limit: 100 })]);
    return Object.fromEntries(await Promise.all(scans));
  }

  await fc.assert(
    fc.asyncProperty(deliveries, scripts, async (outcomes, script) => {
      const events = logOf(
        outcomes.flatMap(([webhook, at, succeeded, duration_ms], number): Parameters<typeof logOf>[0] => {
          const event = published(number, [webhook]);
          const [facts] = firstDeliveries(event, at);
          const success = { ...facts, http_status: 200, duration_ms };
          const failure = { ...facts, http_status: 500, duration_ms, error: 'server_error', retry_at: at + 1 };
          const start: [string, object, number] = ['EventPublished', event, at];
          return succeeded
            ? [start, ['DeliverySucceeded', success, at]]
            : [start, ['DeliveryFailed', failure, at], ['RetryCameDue', facts, at]];
        }),
      );
      const rows = await rowsAfter(events, script);
      expect(rows).toEqual(await rowsAfter(events, []));
      expect(rows[deliveryTable.name].map(({ data }) => data.retry_at)).toEqual(outcomes.map(() => null));
      const counted = rows[hourTable.name].reduce((sum, { data }) => sum + data.succeeded + data.failed, 0);
      expect(counted).toBe(outcomes.length);
    }),
    { seed: 20270104, numRuns: 40 },
  );
});

test('a wide fan-out is written some thousand rows at a time, with no event left out', async () => {
  const webhookIds = Array.from({ length: 1000 }, (_, place) => `webhook-${place}`);
  const events = logOf(Array.from({ length: 50 }, (_, number) => ['EventPublished', published(number, webhookIds), 0]));
  const written: number[] = [];
  let checkpoint = START;
  const views = await forThisTest(new SqliteViewStore(scratchDirectory())).open('wide', TABLES);

  for await (const batch of gather(ReadableStream.from([events]))) {
    expect(await batch.write(views, checkpoint)).toBe(true);
    written.push(batch.events * webhookIds.length);
    checkpoint = batch.last!.position;
  }
  expect(Math.max(...written)).toBeLessThan(10_000);
  expect(await views.scan(deliveryTable, { limit: 60_000 })).toHaveLength(50_000);
});

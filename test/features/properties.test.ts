import fc from 'fast-check';
import {
  type Health,
  healthDecider,
  type HealthEvent,
  noteFailure,
  noteSuccess,
} from '../../src/alerts/webhook-health.js';
import { emptyTally } from '../../src/bulk-retry/run.js';
import { sweep } from '../../src/bulk-retry/sweep.js';
import { retryDelayMs } from '../../src/dispatch/retry-delay.js';

const SEEDED = { seed: 20261101, numRuns: 200 };

test('in whatever order results come, a bulk retry tries no chain twice and never fails six in a row', () =>
  fc.assert(
    fc.asyncProperty(
      fc.scheduler(),
      fc.array(fc.constantFrom('succeeded', 'failed', 'failed', 'payload_erased'), { size: 'medium' }),
      async (scheduler, fates) => {
        const [tried, results, tally] = [[] as number[], [] as string[], emptyTally()];
        async function* pages() {
          yield { chains: fates.map((_, place) => ({ id: String(place), recovered: false })) };
        }
        async function retry(id: string) {
          tried.push(Number(id));
          await scheduler.schedule(Promise.resolve());
          if (fates[Number(id)] !== 'payload_erased') results.push(fates[Number(id)][0]);
          return fates[Number(id)];
        }
        const reasonToEnd = () => scheduler.schedule(Promise.resolve(undefined));
        const outcome = await scheduler.waitFor(sweep({ pages: pages(), retry, reasonToEnd }, tally));

        expect(tried).toEqual([...tried.keys()]);
        expect(results.join('')).not.toContain('ffffff');
        expect(tally.succeeded + tally.failed + tally.skipped.payload_erased).toBe(tried.length);
        if (outcome === 'completed') expect(tried).toHaveLength(fates.length);
        else expect(results.join('')).toContain('fffff');
      },
    ),
    SEEDED,
  ));

describe("a webhook's health", () => {
  const results = fc.array(fc.record({ ok: fc.boolean(), afterMs: fc.integer({ min: 1, max: 600_000 }) }), {
    size: 'medium',
  });

  function read(history: { ok: boolean; afterMs: number }[], health: Health) {
    const turns: HealthEvent[] = [];
    let [result_at, failures] = [0, 0];
    for (const { ok, afterMs } of history) {
      const turn = { webhook_id: 'w', delivery_id: 'd', result_at: (result_at += afterMs) };
      failures = ok ? 0 : failures + 1;
      const failure = { ...turn, failures, error: 'server_error' as const, http_status: 500 };
      for (const event of ok ? noteSuccess(health, turn) : noteFailure(health, failure, 2)) {
        health = healthDecider.evolve(health, event as any, 0);
        turns.push(event);
      }
    }
    return { turns, health };
  }

  test('alternates, with at most three outages in any hour', () =>
    fc.assert(
      fc.property(results, (history) => {
        const { turns } = read(history, healthDecider.initial);
        turns.forEach(({ type }, place) => expect(type).toBe(place % 2 ? 'WebhookRecovered' : 'WebhookFailing'));
        const outages = turns.filter((_, place) => place % 2 === 0).map(({ data }) => data.result_at);
        outages.slice(3).forEach((at, place) => expect(at - outages[place]).toBeGreaterThanOrEqual(3_600_000));
      }),
      SEEDED,
    ));

  test('is not turned again by an instance that reads the same results later', () =>
    fc.assert(
      fc.property(results, (history) => {
        expect(read(history, read(history, healthDecider.initial).health).turns).toEqual([]);
      }),
      SEEDED,
    ));
});

test('whatever Retry-After says, a retry comes no sooner than scheduled and within a day and its jitter', () =>
  fc.assert(
    fc.property(
      fc.oneof(
        fc.string(),
        fc.bigInt().map(String),
        fc.date().map((date) => date.toUTCString()),
      ),
      (value) => {
        const delay = retryDelayMs([60], 1, { status: 503, headers: ['retry-after', value], body: Buffer.alloc(0) });
        expect(delay).toBeGreaterThanOrEqual(60_000);
        expect(delay).toBeLessThanOrEqual(1.2 * 86_400_000);
      },
    ),
    SEEDED,
  ));

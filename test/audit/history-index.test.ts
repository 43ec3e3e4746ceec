import fc from 'fast-check';
import { TABLES } from '../../projections/all.js';
import { laneOf } from '../../projections/history.js';
import { openViewStore } from '../../src/app/stores.js';
import { rangeOfPeriod, walkLane } from '../../src/audit/history-index.js';
import { START, type Stored } from '../../src/log/event-log.js';
import { serviceOrigin, stamp } from '../../src/log/origin.js';
import { parseSettings } from '../../src/settings/settings.js';
import { batchScripts, projectInBatches } from '../support/batches.js';
import { storesOn } from '../support/service.js';
import { forThisTest, onEachStack } from '../support/stacks.js';
import { DAY_MS, scratchDirectory } from './support.js';

const WORKSPACES = ['a', 'a/all', '@', null];

const logs = fc
  .array(fc.tuple(fc.constantFrom(...WORKSPACES), fc.nat(3 * DAY_MS)), { minLength: 1, maxLength: 30, size: 'max' })
  .map((events) =>
    events.map(([workspace, at], place): Stored => {
      const [event] = stamp([{ type: 'Something', data: {} }], serviceOrigin(workspace), at);
      return { ...event, stream: 'some', revision: place, position: 3 * place };
    }),
  );

const batches = batchScripts(6);

onEachStack('the history index', (stack) => {
  test('gives each event once and in order, whichever batches were repeated and however the clocks differ', async () => {
    const store = forThisTest(
      await openViewStore(
        parseSettings({
          ...storesOn(stack),
          MASTER_KEY: 'a'.repeat(64),
          ADMIN_TOKEN: 'a'.repeat(32),
          DATA_DIR: scratchDirectory(),
        }),
      ),
    );
    let run = 0;
    const positions = fc.integer({ min: START, max: 90 });

    await fc.assert(
      fc.asyncProperty(logs, batches, positions, positions, async (events, script, one, other) => {
        const views = await store.open(`run_${run++}`, TABLES);
        await projectInBatches(views, events, script);

        const range = { after: Math.min(one, other), upTo: Math.max(one, other) };
        for (const [workspace, newestFirst] of WORKSPACES.flatMap((id) => [
          [id, false] as const,
          [id, true] as const,
        ])) {
          const found = [];
          for await (const entries of walkLane(views, laneOf(workspace, 'all'), range, newestFirst))
            found.push(...entries);
          const expected = events
            .filter(({ meta }) => workspace === null || meta.workspace === workspace)
            .filter(({ position }) => position > range.after && position <= range.upTo)
            .map(({ position, meta }) => ({
              position,
              at: meta.at,
              type: 'Something',
              actor: 'service',
              webhooks: '',
            }));
          expect(found).toEqual(newestFirst ? expected.reverse() : expected);
        }
        for (const { position, meta } of events) {
          const { after, upTo } = await rangeOfPeriod(views, meta.at, meta.at);
          expect([after < position, position <= upTo]).toEqual([true, true]);
        }
      }),
      { seed: 7, numRuns: stack === 'embedded' ? 60 : 5 },
    );
  });
});

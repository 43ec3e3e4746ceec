import { setImmediate as nextTurn } from 'node:timers/promises';
import fc from 'fast-check';
import { Backlog } from '../../src/dispatch/backlog.js';
import { type Incoming, Intake } from '../../src/publishing/intake.js';
import { parseSettings } from '../../src/settings/settings.js';
import { times } from './support/answers.js';

const LARGE = 512 * 1024;
const FLOOD = { workspace: 'busy', event: 'page.published', payloadBytes: 100, deliveries: 1, backedUp: false };
const NEIGHBOURS: [string, Partial<Incoming>][] = [
  ["another workspace's event", { workspace: 'quiet' }],
  ["the workspace's event of another type", { event: 'form.submitted' }],
];

const newIntake = () =>
  new Intake(new Backlog(), parseSettings({ MASTER_KEY: 'a'.repeat(64), ADMIN_TOKEN: 'a'.repeat(32) }));

/** An intake whose writes all last until `release`. */
function stalledIntake(intake = newIntake()) {
  const begun: Partial<Incoming>[] = [];
  let release!: () => void;
  const released = new Promise<void>((resolve) => (release = resolve));
  const publish = (changes: Partial<Incoming> = {}) =>
    intake
      .admit({ ...FLOOD, ...changes }, () => (begun.push(changes), released))
      .then(
        () => 'accepted',
        (refusal) => refusal.code,
      );
  return { begun, release, publish };
}

const distinct = async (answers: Promise<string>[]) => [...new Set(await Promise.all(answers))];

// With the clock stopped, a slow machine turns nobody away.
let now: number;
const realNow = performance.now;
beforeEach(() => {
  now = 0;
  performance.now = () => now;
});
afterEach(() => void (performance.now = realNow));

describe.each(NEIGHBOURS)('%s', (_what, neighbour) => {
  test('does not wait behind a flood', async () => {
    const { begun, release, publish } = stalledIntake();
    const answers = [...times(1000, () => publish()), publish(neighbour)];
    const ahead = begun.length;
    release();
    expect(await distinct(answers)).toEqual(['accepted']);
    expect(begun.indexOf(neighbour)).toBe(ahead + 1);
  });

  test('may wait, and those after it too, while a flood is turned away', async () => {
    const { release, publish } = stalledIntake();
    const flood = times(200, () => publish({ payloadBytes: LARGE }));
    const others = times(10, () => publish({ ...neighbour, payloadBytes: LARGE }));
    release();
    expect(await distinct(flood)).toEqual(['accepted', 'overloaded']);
    expect(await distinct(others)).toEqual(['accepted']);
  });

  test('is written at once beside a flood that is backed up', async () => {
    const { begun, release, publish } = stalledIntake();
    const flood = times(1000, () => publish({ backedUp: true }));
    await nextTurn();
    const answer = publish(neighbour);
    expect(begun.at(-1)).toBe(neighbour);
    release();
    expect(await distinct([...flood, answer])).toEqual(['accepted']);
  });
});

test('the slow lane writes four events at a time, and lets the rest go after a second', async () => {
  const intake = newIntake();
  const writes: (() => void)[] = [];
  const answers = times(50, () =>
    intake.admit({ ...FLOOD, backedUp: true }, () => new Promise<void>((resolve) => writes.push(resolve))),
  );
  const begunOnceOneEndsAt = async (ms: number, place: number) => {
    now = ms;
    writes[place]();
    await nextTurn();
    return writes.length;
  };
  expect(writes).toHaveLength(4);
  expect(await begunOnceOneEndsAt(999, 0)).toBe(5);
  expect(await begunOnceOneEndsAt(1000, 1)).toBe(50);
  for (const finish of writes) finish();
  await Promise.all(answers);
});

test.each([false, true])('what has waited for 2.5 s is turned away unwritten (backed up: %s)', async (backedUp) => {
  const { begun, release, publish } = stalledIntake();
  const answers = times(1000, () => publish({ backedUp }));
  for (let turn = 0; turn < 5; turn++) await nextTurn();
  const underWay = begun.length;
  now = 2501;
  release();
  expect(await Promise.all(answers)).toEqual(times(1000, (n) => (n < underWay ? 'accepted' : 'overloaded')));
  expect(begun).toHaveLength(underWay);
});

test('any mix of events gets its answers, writes just those that it accepts, and leaves all the room free', async () => {
  const kind = fc.record({
    workspace: fc.constantFrom('a', 'b', 'c'),
    payloadBytes: fc.constantFrom(0, 1000, LARGE),
    deliveries: fc.constantFrom(0, 1, 500),
    backedUp: fc.boolean(),
  });
  const runs = fc.array(fc.tuple(kind, fc.integer({ min: 1, max: 150 })), { maxLength: 6 });
  await fc.assert(
    fc.asyncProperty(runs, async (mix) => {
      const intake = newIntake();
      const acceptedOf = async (events: Partial<Incoming>[]) => {
        const { begun, release, publish } = stalledIntake(intake);
        const answers = events.map(publish);
        release();
        expect((await Promise.all(answers)).filter((answer) => answer === 'accepted')).toHaveLength(begun.length);
        return begun.length;
      };
      await acceptedOf(mix.flatMap(([event, count]) => times(count, () => event)));
      // 48 MiB of them.
      expect(await acceptedOf(times(100, () => ({ workspace: 'a', payloadBytes: LARGE })))).toBe(95);
    }),
    { seed: 8, numRuns: 40 },
  );
});

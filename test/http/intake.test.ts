import { Backlog } from '../../src/dispatch/backlog.js';
import { Intake } from '../../src/publishing/intake.js';
import { parseSettings } from '../../src/settings/settings.js';

/** An intake whose writes all last until `release`. */
function stalledIntake() {
  const intake = new Intake(new Backlog(), parseSettings({ MASTER_KEY: 'a'.repeat(64), ADMIN_TOKEN: 'a'.repeat(32) }));
  const begun: string[] = [];
  let release!: () => void;
  const released = new Promise<void>((resolve) => (release = resolve));
  const publish = (workspace: string, bytes = 100) =>
    intake
      .admit(workspace, bytes, 1, () => (begun.push(workspace), released))
      .then(
        () => 'accepted',
        (refusal) => refusal.code,
      );
  return { begun, release, publish };
}

test("a workspace's event does not wait behind another's flood", async () => {
  const { begun, release, publish } = stalledIntake();
  const answers = [...Array.from({ length: 1000 }, () => publish('busy')), publish('quiet')];
  const ahead = begun.length;
  release();
  expect(new Set(await Promise.all(answers))).toEqual(new Set(['accepted']));
  expect(begun.indexOf('quiet')).toBe(ahead + 1);
});

test('a flood that is turned away leaves room for others to wait', async () => {
  const { release, publish } = stalledIntake();
  const flood = Array.from({ length: 200 }, () => publish('busy', 512 * 1024));
  const other = publish('quiet', 512 * 1024);
  release();
  expect(new Set(await Promise.all(flood))).toEqual(new Set(['accepted', 'overloaded']));
  expect(await other).toBe('accepted');
});

import { setTimeout as sleep } from 'node:timers/promises';
import { client } from '../../test/support/api.js';
import type { Server } from '../../test/support/servers.js';
import type { Service } from '../../test/support/service.js';
import { until } from '../../test/support/until.js';
import type { Traffic } from './traffic.js';

/** Longer than the takeover, so that it is the other instance that finishes the work. */
const LONG_MS = 40_000;
const SHORT_MS = 5000;
const CALM_MS = 3000;

export interface Targets {
  instances: Service[];
  /** The only node, or the cluster's leader. */
  eventStore(): Promise<Server>;
  mongo: Server;
  traffic: Traffic;
}

/** A spell in which one instance was alone. */
export interface Absence {
  at: number;
  viewsCurrentAfterMs: number;
}

async function recovered(instance: Service): Promise<void> {
  const ended = () => instance.child.exitCode ?? instance.child.signalCode;
  const ready = async () => (await client(instance.url).get('/health/ready')).body.status === 'ok';
  if ((await until(async () => ended() !== null || ready(), 60_000).catch(() => false)) && ended() === null) return;
  throw new Error(`An instance has not recovered (exit: ${ended()}):\n${instance.output.slice(-6000)}`);
}

/** Kills each of the four processes once, and freezes an instance. The instances swap roles from round to round. */
export async function faultRound(round: number, targets: Targets): Promise<Absence[]> {
  const { instances, mongo, traffic } = targets;
  const [one, other] = round % 2 ? instances : instances.toReversed();
  const absences: Absence[] = [];

  async function fault(name: string, begin: () => unknown, during: () => Promise<unknown>, end: () => unknown) {
    await sleep(CALM_MS);
    console.error(`round ${round}: ${name}`);
    await begin();
    await during();
    await end();
    for (const instance of instances) await recovered(instance);
  }

  const leaveAlone = (survivor: Service) => async () => {
    const at = Date.now();
    const { user, flaky } = traffic.workspaces[0];
    const list = () => client(survivor.url, user.headers).get(`${flaky.path}/deliveries?limit=1`).expect(200);
    // Events that only the survivor can project must have come in first.
    await sleep(200);
    await until(async () => !(await list()).body.behind, 2 * LONG_MS);
    absences.push({ at, viewsCurrentAfterMs: Date.now() - at });
    await sleep(Math.max(0, at + LONG_MS - Date.now()));
  };
  const briefly = () => sleep(SHORT_MS);
  const kill = (name: string, instance: Service, during: () => Promise<unknown>) =>
    fault(
      name,
      () => instance.stop('SIGKILL'),
      during,
      () => instance.restart(),
    );
  const killServer = (name: string, server: Server, during = briefly) =>
    fault(
      name,
      () => server.kill(),
      during,
      () => server.restart(),
    );

  await kill('kill -9 one instance, and leave it down', one, leaveAlone(other));
  await fault(
    'SIGSTOP the other instance',
    () => other.child.kill('SIGSTOP'),
    leaveAlone(one),
    () => (other.child.kill('SIGCONT'), traffic.thawed(other)),
  );
  await kill('kill -9 the other instance, briefly', other, briefly);
  await killServer('kill -9 the event store, or its leader', await targets.eventStore(), () => sleep(2 * SHORT_MS));
  await killServer('kill -9 MongoDB', mongo);
  return absences;
}

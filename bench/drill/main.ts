// The fault drill: two instances under steady load, while every process is killed in turn. See docs/operations.md.
import { loadavg } from 'node:os';
import { parseArgs } from 'node:util';
import { EventStoreLog } from '../../src/stores/eventstore/eventstore-log.js';
import { startCluster } from '../../test/support/cluster.js';
import { startReceiver } from '../../test/support/receiver.js';
import { startMongo } from '../../test/support/servers.js';
import { Service } from '../../test/support/service.js';
import { until } from '../../test/support/until.js';
import { judgeArrivals } from './arrivals.js';
import { type Absence, faultRound } from './faults.js';
import { Ledger } from './ledger.js';
import { Traffic } from './traffic.js';

const TAKEOVER_LIMIT_MS = 45_000;
const SETTLE_MS = 120_000;

const { values: options } = parseArgs({
  options: {
    cluster: { type: 'boolean', default: false },
    rounds: { type: 'string', default: '3' },
    rate: { type: 'string', default: '10' },
  },
});
const [rounds, rate] = [Number(options.rounds), Number(options.rate)];
if (!(rounds >= 1 && rate > 0)) throw new Error('--rounds and --rate take positive numbers');

// On exit, the servers are killed and their data is removed. The instances end with their parent.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));
const instances: Service[] = [];
process.on('exit', () => instances.forEach(({ child }) => child.kill('SIGKILL')));

const [cluster, mongo, receiver] = await Promise.all([
  startCluster(options.cluster ? 3 : 1),
  startMongo(),
  startReceiver(),
]);
instances.push(
  await Service.start({ EVENTSTORE_URL: cluster.url, EVENTSTORE_PREFIX: 'drill', MONGODB_URL: mongo.url }),
);
instances.push(await instances[0].sibling());
const traffic = new Traffic(instances, receiver);
await traffic.prepare();

const began = Date.now();
const publishing = traffic.run(rate);
const absences: Absence[] = [];
const targets = { instances, mongo, traffic, eventStore: () => cluster.nodeThatIs('leader') };
for (let round = 1; round <= rounds; round++) absences.push(...(await faultRound(round, targets)));
traffic.stop();
await publishing;
const loadMs = Date.now() - began;

console.error('waiting for the last deliveries, and then verifying');
const ledger = new Ledger(new EventStoreLog(cluster.url, { prefix: 'drill' }));
// What is still unfinished after that is reported below.
await until(async () => (await ledger.unfinished()).length === 0, SETTLE_MS).catch(() => undefined);
const verified = await instances[0].cli(['audit', 'verify', '--views']);
console.error(verified.stdout + verified.stderr);

const arrivals = judgeArrivals(receiver.requests, traffic.accepted);
const takeovers = absences.map(({ at }) => ledger.recoveryMs(at));
const viewTakeovers = absences.map(({ viewsCurrentAfterMs }) => viewsCurrentAfterMs);
const seconds = (...ms: number[]) => `${(Math.max(...ms) / 1000).toFixed(1)} s`;
const pending = await ledger.unfinished();

const figures = {
  'Under load': seconds(loadMs),
  'Events accepted': traffic.accepted.size,
  'Answers to publishers': traffic.answers,
  'Slowest 503': seconds(traffic.slowestRefusalMs),
  'Load average of the machine': loadavg()[1].toFixed(1),
  Deliveries: ledger.deliveries.size,
  'Failed deliveries': ledger.failures,
  'Dead letters': ledger.deadLetters,
  'Requests repeated': arrivals.repeats,
  'Slowest takeover of deliveries': seconds(...takeovers),
  'Slowest takeover of projections': seconds(...viewTakeovers),
};
const faults = {
  'Accepted events that did not arrive': arrivals.lost,
  'Accepted events that the log lacks': [...traffic.accepted.keys()].filter((id) => !ledger.events.has(id)).length,
  'Events in the log that no publisher was told of': [...ledger.events].filter((id) => !traffic.accepted.has(id))
    .length,
  'Kinds of answer other than 202 and 503': [...traffic.answers.keys()].filter(
    (status) => ![202, 503, 'none'].includes(status),
  ).length,
  'Deliveries pending': pending.length,
  'Chains over 3 attempts': arrivals.overlong,
  'Repeats with another id or body': arrivals.strangers,
  'Takeovers slower than 45 s': [...takeovers, ...viewTakeovers].filter((ms) => ms > TAKEOVER_LIMIT_MS).length,
  'Exit code of audit verify --views': verified.code,
};
for (const [name, value] of Object.entries({ ...figures, ...faults })) console.log(name.padEnd(50), String(value));
const passed = Object.values(faults).every((count) => count === 0);
console.log(passed ? '\nPassed.' : '\nFAILED.');
for (const id of pending.slice(0, 5)) console.error(await ledger.storyOf(id));
if (!passed) for (const { output } of instances) console.error(output.replace(/^.*"delivery failed".*\n/gm, ''));

await Promise.all([...instances.map((instance) => instance.close()), cluster.close(), mongo.stop()]);
process.exit(passed ? 0 : 1);

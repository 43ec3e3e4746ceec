import type { Harbor } from './harbor.js';
import { median } from './report.js';
import { EVENT, type Hook, type Workspace } from './system.js';

const WARM_UP = 20;
const REPEATS = 31;

/** Only the oldest deliveries have this type, so a filter that scans would have to pass all the others. */
export const RARE_EVENT = 'page.created';

/** Each read is the paths that are asked for at once. */
export type Reads = Record<string, string[]>;

/** Call it while the history is small. Its cursors and times then point ever deeper as the history grows. */
export async function chooseReads(harbor: Harbor, { id, hooks }: Workspace): Promise<Reads> {
  const hook = hooks[0]!;
  const now = new Date().toISOString();
  const deep = async (list: string) => {
    const { next_cursor } = await harbor.read(hook, `${list}&limit=1`);
    return [`${list}&cursor=${next_cursor}`];
  };
  const [oldest] = (await harbor.read(hook, `/deliveries?event=${RARE_EVENT}&limit=1`)).data;
  const lists = [
    '/deliveries',
    ...['success', 'client_error', 'server_error', 'failed', 'pending'].map((status) => `/deliveries?status=${status}`),
    `/deliveries?event=${EVENT}`,
    `/deliveries?event=${RARE_EVENT}`,
    `/deliveries?event=${RARE_EVENT}&status=failed`,
    '/replays',
    '/replays?result=recovered',
    '/replays?result=still_failing',
    '/dead-letters',
    '/history',
  ];
  const firstScreen = ['session', 'plan', 'webhooks', 'webhook-stats'].map((part) => `/v1/workspaces/${id}/${part}`);
  return {
    ...Object.fromEntries(lists.map((path) => [path.slice(1), [path]])),
    'deliveries, an old period': [`/deliveries?from=2020-01-01&to=${now}`],
    'deliveries, a deep page': await deep('/deliveries?from=2020-01-01'),
    'failed deliveries, a deep page': await deep('/deliveries?status=failed'),
    'replays, a deep page': await deep('/replays?from=2020-01-01'),
    'dead letters, a deep page': await deep('/dead-letters?from=2020-01-01'),
    'one old delivery': [`/deliveries/${oldest.id}`],
    "the dashboard's first screen": [...firstScreen, '/v1/catalog'],
  };
}

/** The median time of each read, and the rows that it gave. */
export async function timeReads(harbor: Harbor, hook: Hook, reads: Reads) {
  const timings = Object.entries(reads).map(([name, paths]) => ({ name, paths, times: [] as number[], rows: NaN }));
  for (let repeat = -WARM_UP; repeat < REPEATS; repeat++) {
    for (const timing of timings) {
      const startedAt = performance.now();
      const [first] = await Promise.all(timing.paths.map((path) => harbor.read(hook, path)));
      if (repeat >= 0) timing.times.push(performance.now() - startedAt);
      timing.rows = first.data?.length ?? NaN;
    }
  }
  return timings.map(({ name, times, rows }) => ({ name, ms: median(times), rows }));
}

import type { FailedChain } from './failed-chains.js';
import { Pace } from './pace.js';
import type { Ending, SkipReason, Tally } from './run.js';

export interface SweepPorts {
  pages: AsyncIterable<{ chains: FailedChain[] }>;
  /** Asked before each attempt. */
  reasonToEnd(): Promise<Ending | undefined>;
  /** Makes one attempt, and waits for its result. */
  retry(id: string): Promise<'succeeded' | 'failed' | 'webhook_off' | SkipReason>;
}

/** Goes through the chains in order, keeps the tally, and ends once nothing is under way. */
export async function sweep(ports: SweepPorts, tally: Tally): Promise<Ending> {
  const pace = new Pace();
  const underWay = new Set<Promise<void>>();
  const problems: unknown[] = [];
  let ending: Ending | undefined;

  async function attempt(id: string): Promise<void> {
    const result = await ports.retry(id);
    if (result === 'webhook_off') ending ??= result;
    else if (result === 'succeeded' || result === 'failed') {
      tally[result]++;
      pace.note(result === 'succeeded');
    } else tally.skipped[result]++;
  }

  async function startAll(): Promise<Ending> {
    for await (const { chains } of ports.pages) {
      for (const { id, recovered } of chains) {
        if (recovered) {
          tally.skipped.already_delivered++;
          continue;
        }
        let asked: Ending | undefined;
        do {
          while (!pace.hasRoom(underWay.size)) await Promise.race(underWay);
          asked = await ports.reasonToEnd();
          // A failure may have come in meanwhile, and taken the room.
        } while (!asked && !pace.hasRoom(underWay.size));
        if (problems.length > 0) throw problems[0];
        ending ??= asked ?? (pace.givenUp ? 'too_many_failures' : undefined);
        if (ending) return ending;
        const started: Promise<void> = attempt(id)
          .catch((error: unknown) => void problems.push(error))
          .finally(() => underWay.delete(started));
        underWay.add(started);
      }
    }
    return 'completed';
  }

  const outcome = await startAll().finally(() => Promise.all(underWay));
  if (problems.length > 0) throw problems[0];
  return ending ?? outcome;
}

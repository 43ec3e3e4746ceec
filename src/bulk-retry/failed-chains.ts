import { setImmediate } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { deliveryTable, FAILED_OUTCOMES } from '../../projections/deliveries.js';
import { rowId } from '../../projections/projection.js';
import { type ReplayRow, replayTable } from '../../projections/replays.js';
import { LIMITS } from '../basics/limits.js';
import { attemptOf } from '../publications/ids.js';
import { Publications } from '../publications/publications.js';
import { retryRefusal } from '../publications/retry-decisions.js';
import { Lists } from '../views/lists.js';
import { Projector } from '../views/projector.js';
import { emptyTally, type SkipReason, skipReason } from './run.js';

const PAGE = 250;
const MOST_COUNTED = 50_000;
/** Only its stream knows that a chain is erased or under way. The count asks this many, and trusts the view beyond. */
const MOST_STREAM_READS = 1000;

const FAILED = FAILED_OUTCOMES.map((outcome) => ({ outcome }));

export interface Period {
  from: number;
  to: number;
}

export interface FailedChain {
  /** Its newest delivery. */
  id: string;
  /** A success is final, so the view is enough to know of one. */
  recovered: boolean;
}

/** A webhook's chains whose first delivery failed. Going by that delivery names each chain once, in event order. */
@Injectable()
export class FailedChains {
  constructor(
    private readonly lists: Lists,
    private readonly projector: Projector,
    private readonly publications: Publications,
  ) {}

  async *pages(webhookId: string, { from, to }: Period): AsyncGenerator<{ chains: FailedChain[]; behind: boolean }> {
    let cursor: string | undefined;
    do {
      const request = { from, to, cursor, limit: PAGE, anyOf: FAILED, oldestFirst: true };
      const { data, next_cursor, behind } = await this.lists.page(deliveryTable, webhookId, request);
      const roots = data.filter((row) => row.redelivery_of === null);
      const ids = roots.map((root) => rowId(webhookId, root.created_at, root.id));
      const { views } = this.projector;
      const replays = new Map<string, ReplayRow>();
      for (const { data: row } of await views.get(replayTable, ids)) replays.set(row.delivery_root, row);
      const chains = roots.map(({ id }) => {
        const replay = replays.get(id);
        return { id: replay?.last_delivery_id ?? id, recovered: replay?.result === 'recovered' };
      });
      yield { chains, behind };
      cursor = next_cursor ?? undefined;
      // The embedded stores answer without ever giving other requests a turn.
      await setImmediate();
    } while (cursor !== undefined);
  }

  async count(webhookId: string, period: Period) {
    const count = { total: 0, retryable: 0, skipped: emptyTally().skipped, more: false, behind: false };
    let reads = 0;
    const judge = async ({ id, recovered }: FailedChain): Promise<SkipReason | undefined> => {
      if (recovered) return 'already_delivered';
      if (reads++ < MOST_STREAM_READS) return skipReason(retryRefusal(await this.publications.get(id), id));
      return attemptOf(id) >= LIMITS.attempts ? 'attempts_exhausted' : undefined;
    };
    for await (const { chains, behind } of this.pages(webhookId, period)) {
      if (count.total >= MOST_COUNTED || count.behind) return { ...count, more: true };
      count.total += chains.length;
      count.behind = behind;
      for (const chain of chains) {
        const skip = await judge(chain);
        if (skip) count.skipped[skip]++;
        else count.retryable++;
      }
    }
    return count;
  }
}

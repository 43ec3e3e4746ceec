import type { Stored } from '../src/log/event-log.js';
import { rootOf } from '../src/publications/ids.js';
import type { DeliveryFacts, PublicationEvent } from '../src/publications/publication-events.js';
import { eachEvent, put, rowId, type ViewTable } from './projection.js';

/** What Replays and Dead Letters both say of a chain. */
export interface ChainRow {
  delivery_root: string;
  last_delivery_id: string;
  event: string;
  attempts: number;
  created_at: number;
  last_attempt_at: number;
}

export const chainRow = (facts: DeliveryFacts): ChainRow => ({
  delivery_root: rootOf(facts.delivery_id),
  last_delivery_id: facts.delivery_id,
  event: facts.event,
  attempts: facts.attempt,
  created_at: facts.published_at,
  last_attempt_at: facts.created_at,
});

export const chainRowId = (facts: DeliveryFacts) =>
  rowId(facts.webhook_id, facts.published_at, rootOf(facts.delivery_id));

export type ReplayRow = ChainRow & { result: 'recovered' | 'still_failing' };

export const replayTable: ViewTable<ReplayRow> = {
  name: 'replays',
  indexes: [['result']],
  keys: ({ result }) => ({ result }),
};

export const replays = eachEvent([replayTable], ({ type, data, position }: Stored<PublicationEvent>) => {
  if (type !== 'RedeliveryRequested' && (type !== 'DeliverySucceeded' || data.attempt === 1)) return undefined;
  const result = type === 'DeliverySucceeded' ? 'recovered' : 'still_failing';
  return put(replayTable, chainRowId(data), position, { ...chainRow(data), result });
});

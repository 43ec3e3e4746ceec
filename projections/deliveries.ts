import type { Stored } from '../src/log/event-log.js';
import type { FailureCode } from '../src/outbound/failures.js';
import type { DeliveryFacts, PublicationEvent } from '../src/publications/publication-events.js';
import { type Delivery, firstDeliveries } from '../src/publications/publication.js';
import { amend, eachEvent, put, rowId, type ViewTable } from './projection.js';

export interface DeliveryRow {
  id: string;
  event: string;
  created_at: number;
  redelivery_of: string | null;
  status: 'pending' | 'succeeded' | 'failed';
  http_status: number | null;
  error: FailureCode | null;
  duration_ms: number | null;
  retry_at: number | null;
}

export const FAILED_OUTCOMES = ['client_error', 'server_error', 'other_failure'] as const;

export const OUTCOMES = ['pending', 'success', ...FAILED_OUTCOMES] as const;

export type Outcome = (typeof OUTCOMES)[number];

function outcomeOf({ status, error }: DeliveryRow): Outcome {
  if (status !== 'failed') return status === 'pending' ? 'pending' : 'success';
  return error === 'client_error' || error === 'server_error' ? error : 'other_failure';
}

export const deliveryTable: ViewTable<DeliveryRow> = {
  name: 'deliveries',
  indexes: [['outcome'], ['event', 'outcome']],
  keys: (row) => ({ event: row.event, outcome: outcomeOf(row) }),
};

export function deliveryRow(
  facts: DeliveryFacts,
  result?: Delivery['result'],
  retryAt: number | null = null,
): DeliveryRow {
  return {
    id: facts.delivery_id,
    event: facts.event,
    created_at: facts.created_at,
    redelivery_of: facts.redelivery_of,
    status: result ? (result.error ? 'failed' : 'succeeded') : 'pending',
    http_status: result?.http_status ?? null,
    error: result?.error ?? null,
    duration_ms: result?.duration_ms ?? null,
    retry_at: retryAt,
  };
}

const idOf = (facts: DeliveryFacts) => rowId(facts.webhook_id, facts.created_at, facts.delivery_id);

const retryIsOver = (row: DeliveryRow | undefined) => row && { ...row, retry_at: null };

export const deliveries = eachEvent([deliveryTable], ({ type, data, meta, position }: Stored<PublicationEvent>) => {
  switch (type) {
    case 'EventPublished':
      return firstDeliveries(data, meta.at).map((facts) =>
        put(deliveryTable, idOf(facts), position, deliveryRow(facts)),
      );
    case 'RedeliveryRequested':
      return put(deliveryTable, idOf(data), position, deliveryRow(data));
    case 'DeliverySucceeded':
      return put(deliveryTable, idOf(data), position, deliveryRow(data, data), true);
    case 'DeliveryFailed':
      return put(deliveryTable, idOf(data), position, deliveryRow(data, data, data.retry_at), true);
    case 'RetryCancelled':
    case 'RetryCameDue':
      return amend(deliveryTable, idOf(data), position, retryIsOver);
    default:
      return undefined;
  }
});

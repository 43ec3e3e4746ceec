import type { Fact } from '../log/event-log.js';
import type { FailureCode } from '../outbound/failures.js';

/** Repeated in the events that change a delivery's row, so that projections look nothing up. */
export interface DeliveryFacts {
  delivery_id: string;
  webhook_id: string;
  event: string;
  attempt: number;
  created_at: number;
  redelivery_of: string | null;
  /** When the event was published, which is when the chain began. */
  published_at: number;
}

export interface Result {
  http_status: number | null;
  duration_ms: number;
  /** The request went out twice, because a kept-alive connection closed before any response. */
  resent: boolean;
  sealed_response: string | null;
}

export interface Published {
  event_id: string;
  event: string;
  /** The fan-out. Each webhook's first delivery exists from here on. */
  webhook_ids: string[];
  payload_bytes: number;
  /** Keyed with a key that is erased together with the payload. */
  payload_digest: string;
}

export type ErasureReason = 'request' | 'workspace_closed' | 'retention';

export type RetryCancellation = 'webhook_off' | 'auto_retry_off';

export type PublicationEvent =
  | Fact<'Payload', Buffer>
  | Fact<'EventPublished', Published>
  /** The claim. Any but the first means that a delivery was cut off and goes out again. */
  | Fact<'DeliveryAttempted', { delivery_id: string; webhook_id: string; claim: number; webhook_revision: number }>
  | Fact<'DeliverySucceeded', DeliveryFacts & Result>
  | Fact<'DeliveryFailed', DeliveryFacts & Result & { error: FailureCode; retry_at: number | null }>
  | Fact<'DeadLettered', DeliveryFacts>
  | Fact<'RedeliveryRequested', DeliveryFacts & { automatic: boolean; payload_bytes: number }>
  /** The automatic retry that this failed delivery announced is requested, in the same append. */
  | Fact<'RetryCameDue', DeliveryFacts>
  /** The automatic retry that this failed delivery announced will not be made. */
  | Fact<'RetryCancelled', DeliveryFacts & { reason: RetryCancellation | 'payload_erased' | 'retried_by_hand' }>
  | Fact<'PayloadErased', { event_id: string; reason: ErasureReason }>;

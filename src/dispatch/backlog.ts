import { Injectable } from '@nestjs/common';
import { Counts } from '../basics/counts.js';
import { sharedText } from '../basics/shared-text.js';
import { type Position, START, type Stored } from '../log/event-log.js';
import { deliveryId } from '../publications/ids.js';
import type { PublicationEvent } from '../publications/publication-events.js';

export interface Unfinished {
  id: string;
  workspace: string;
  webhookId: string;
  payloadBytes: number;
  claims: number;
  /** For a failed delivery: when its automatic retry is due. Otherwise the delivery is pending. */
  retryAt: number | null;
  /** When it was created or last claimed, by the log's time. */
  at: number;
  /** When this instance saw that happen, by its working clock. */
  seenAt: number;
  /** A feed that resumes after this position shows the delivery again. */
  after: Position;
}

/** What the feed shows to be unfinished, on any instance, oldest first. */
@Injectable()
export class Backlog {
  readonly pending = new Map<string, Unfinished>();
  readonly scheduled = new Map<string, Unfinished>();
  position: Position = START;
  private readonly pendingByWorkspace = new Counts();

  pendingIn(workspace: string): number {
    return this.pendingByWorkspace.of(workspace);
  }

  /** Everything up to this position is finished. */
  get finishedUpTo(): Position {
    const oldest = (entries: Map<string, Unfinished>) => entries.values().next().value?.after ?? this.position;
    return Math.min(oldest(this.pending), oldest(this.scheduled));
  }

  apply(event: Stored, seenAt: number): void {
    const { type, data, meta } = event as Stored<PublicationEvent>;
    const entry = (id: string, webhookId: string, payloadBytes: number, retryAt: number | null = null) => ({
      id,
      workspace: sharedText(meta.workspace ?? ''),
      webhookId: sharedText(webhookId),
      payloadBytes,
      claims: 0,
      retryAt,
      at: meta.at,
      seenAt,
      after: this.position,
    });
    switch (type) {
      case 'EventPublished':
        data.webhook_ids.forEach((webhookId, place) => {
          this.open(entry(deliveryId(data.event_id, place, 1), webhookId, data.payload_bytes));
        });
        break;
      case 'RedeliveryRequested':
        this.open(entry(data.delivery_id, data.webhook_id, data.payload_bytes));
        break;
      case 'DeliveryAttempted': {
        const claimed = this.pending.get(data.delivery_id);
        if (claimed) [claimed.claims, claimed.at, claimed.seenAt] = [data.claim, meta.at, seenAt];
        break;
      }
      case 'DeliverySucceeded':
        this.close(data.delivery_id);
        break;
      case 'DeliveryFailed':
        this.close(data.delivery_id);
        if (data.retry_at === null) break;
        this.scheduled.set(data.delivery_id, entry(data.delivery_id, data.webhook_id, 0, data.retry_at));
        break;
      case 'RetryCameDue':
      case 'RetryCancelled':
        this.scheduled.delete(data.delivery_id);
        break;
      default:
    }
    this.position = event.position;
  }

  private open(delivery: Unfinished): void {
    this.pending.set(delivery.id, delivery);
    this.pendingByWorkspace.add(delivery.workspace, 1);
  }

  private close(id: string): void {
    const workspace = this.pending.get(id)?.workspace;
    if (workspace === undefined) return;
    this.pending.delete(id);
    this.pendingByWorkspace.add(workspace, -1);
  }
}

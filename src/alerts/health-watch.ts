import { Inject, Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { deliveryTable } from '../../projections/deliveries.js';
import { CommandRunner } from '../log/command-runner.js';
import { EventLog, type Position, type Stored } from '../log/event-log.js';
import { serviceOrigin } from '../log/origin.js';
import type { FailureCode } from '../outbound/failures.js';
import type { PublicationEvent } from '../publications/publication-events.js';
import { SETTINGS, type Settings } from '../settings/settings.js';
import { Projector } from '../views/projector.js';
import { ViewsUnavailable } from '../views/view-store.js';
import {
  type Health,
  healthDecider,
  type HealthEvent,
  healthStream,
  noteFailure,
  noteSuccess,
} from './webhook-health.js';

const MOST_WEBHOOKS = 100_000;
/** Room for the rows that lie between a webhook's last results: those under way, and those that came later. */
const LOOK_PAST_ROWS = 100;

/** These say nothing about the receiver. */
const NEVER_TRIED = new Set<FailureCode | null>([
  'webhook_disabled',
  'webhook_deleted',
  'workspace_closed',
  'payload_erased',
]);

export type ResultEvent = Stored<Extract<PublicationEvent, { type: 'DeliverySucceeded' | 'DeliveryFailed' }>>;

/** Counts each webhook's failures in a row, and writes to the log when it begins to fail and when it recovers. */
@Injectable()
export class HealthWatch {
  private readonly failures = new LRUCache<string, number>({ max: MOST_WEBHOOKS });
  private readonly healths = new LRUCache<string, Health>({ max: MOST_WEBHOOKS });
  private readonly runner: CommandRunner<Health, HealthEvent>;

  constructor(
    log: EventLog,
    private readonly projector: Projector,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {
    const nothing = () => undefined;
    this.runner = new CommandRunner(log, healthDecider, { recall: nothing, remember: nothing, forget: nothing });
  }

  /** The feed shows a turn, which may be another instance's doing. */
  turned(webhookId: string): void {
    this.healths.delete(webhookId);
  }

  /** If this throws, the result has not been counted, and can be given again. */
  async note(event: ResultEvent): Promise<void> {
    const { webhook_id, delivery_id, http_status } = event.data;
    const turn = { webhook_id, delivery_id, result_at: event.meta.at };
    let failures = 0;
    let decide = (health: Health) => noteSuccess(health, turn);
    if (event.type === 'DeliveryFailed') {
      const { error } = event.data;
      if (NEVER_TRIED.has(error)) return;
      failures = 1 + (this.failures.get(webhook_id) ?? (await this.failuresBefore(webhook_id, event.position)));
      const failure = { ...turn, failures, error, http_status };
      decide = (health) => noteFailure(health, failure, this.settings.ALERT_AFTER_FAILURES);
    }
    const stream = healthStream(webhook_id);
    let health = this.healths.get(webhook_id) ?? (await this.runner.read(stream)).state;
    if (decide(health).length > 0) {
      health = (await this.runner.run(stream, serviceOrigin(event.meta.workspace), decide)).state;
    }
    this.healths.set(webhook_id, health);
    this.failures.set(webhook_id, failures);
  }

  /** Carries a count across a restart. Without the views it starts afresh, which only delays the alert. */
  private async failuresBefore(webhookId: string, position: Position): Promise<number> {
    const limit = this.settings.ALERT_AFTER_FAILURES + LOOK_PAST_ROWS;
    const newest = { after: `${webhookId}.`, before: `${webhookId}.~`, descending: true, limit };
    try {
      const results = (await this.projector.views.scan(deliveryTable, newest)).filter(
        (row) => row.position < position && row.data.status !== 'pending' && !NEVER_TRIED.has(row.data.error),
      );
      const success = results.findIndex((row) => row.data.status === 'succeeded');
      return success < 0 ? results.length : success;
    } catch (error) {
      if (error instanceof ViewsUnavailable) return 0;
      throw error;
    }
  }
}

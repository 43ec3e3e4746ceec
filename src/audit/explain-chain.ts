import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import type { z } from 'zod';
import { LIMITS } from '../basics/limits.js';
import { notFound } from '../basics/refusal.js';
import { iso } from '../basics/time.js';
import { emptySnapshot, fold } from '../log/decider.js';
import { EventLog, type Stored } from '../log/event-log.js';
import { FAILURES } from '../outbound/failures.js';
import { attemptOf, eventIdOf, publicationStream, rootOf } from '../publications/ids.js';
import type { PublicationEvent } from '../publications/publication-events.js';
import { type Chain, chainOf, deliveryOf, hasSucceeded, publicationDecider } from '../publications/publication.js';
import { Workspaces } from '../workspaces/workspaces.js';
import type { ExplainedChainSchema } from './audit-schemas.js';
import { workspaceAfter } from './get-past-workspace.js';
import { Redactor } from './redactor.js';

type Step = Stored<Exclude<PublicationEvent, { type: 'Payload' }>>;

export class ExplainChain extends Query<z.output<typeof ExplainedChainSchema>> {
  constructor(
    /** Any delivery of the chain. */
    readonly id: string,
    /** The one workspace that the caller may see, if they are limited. */
    readonly reach: string | null,
  ) {
    super();
  }
}

@QueryHandler(ExplainChain)
export class ExplainChainHandler implements IQueryHandler<ExplainChain> {
  constructor(
    private readonly log: EventLog,
    private readonly workspaces: Workspaces,
    private readonly redactor: Redactor,
  ) {}

  async execute({ id, reach }: ExplainChain) {
    const events = (await this.log.read(publicationStream(eventIdOf(id)))) as Stored<PublicationEvent>[];
    const { state } = fold(publicationDecider, emptySnapshot(publicationDecider.initial), events);
    const [facts, workspace] = [deliveryOf(state, id)?.facts, state.published?.workspace ?? null];
    if (!facts || (reach !== null && reach !== workspace)) throw notFound('delivery');

    const history = workspace === null ? [] : await this.workspaces.history(workspace);
    // The service's own alerts go to a URL from the settings, which no stream records.
    const webhookAt = (revision: number) =>
      workspaceAfter(history.filter((event) => event.revision <= revision)).state.webhooks.get(facts.webhook_id);
    const steps = events
      .filter((event): event is Step => event.type !== 'Payload')
      .filter(({ data }) => !('delivery_id' in data) || rootOf(data.delivery_id) === rootOf(id))
      .map((step) => {
        const webhook = step.type === 'DeliveryAttempted' ? webhookAt(step.data.webhook_revision) : undefined;
        return {
          ...this.redactor.present(step),
          explanation: explain(step),
          attempt: 'delivery_id' in step.data ? attemptOf(step.data.delivery_id) : null,
          url: webhook ? this.redactor.maskIn(workspace)(webhook.config.url) : null,
          secret_generation: webhook?.secretGeneration ?? null,
        };
      });
    const chain = chainOf(state, id);
    return {
      workspace,
      event_id: eventIdOf(id),
      event: facts.event,
      webhook_id: facts.webhook_id,
      delivery_root: rootOf(id),
      attempts: chain.length,
      result: resultOf(chain),
      payload_erased: state.erased,
      steps,
    };
  }
}

function resultOf(chain: Chain): z.output<typeof ExplainedChainSchema>['result'] {
  if (chain.some(hasSucceeded)) return 'delivered';
  if (!chain.at(-1)?.result) return 'pending';
  return chain.length < LIMITS.attempts ? 'failed' : 'dead_letter';
}

const BECAUSE = {
  webhook_off: 'the webhook was off',
  auto_retry_off: 'automatic retries had been switched off',
  payload_erased: 'the payload had been erased',
  retried_by_hand: 'a user retried first',
  request: 'an admin asked for it',
  workspace_closed: 'the workspace was closed',
  retention: 'the retention period was over',
};

function explain({ type, data }: Step): string {
  switch (type) {
    case 'EventPublished':
      return `${data.event} was published, with ${data.payload_bytes} bytes of data.`;
    case 'DeliveryAttempted': {
      const attempt = `Attempt ${attemptOf(data.delivery_id)}`;
      return data.claim === 1 ? `${attempt} began.` : `${attempt} had been cut off, and began again with the same id.`;
    }
    case 'DeliverySucceeded':
      return `Attempt ${data.attempt} was answered with ${String(data.http_status)} after ${data.duration_ms} ms.`;
    case 'DeliveryFailed': {
      const status = data.http_status === null ? '' : ` with ${data.http_status}`;
      const retry = data.retry_at === null ? '' : ` An automatic retry was set for ${iso(data.retry_at)}.`;
      return `Attempt ${data.attempt} failed${status}. ${FAILURES[data.error].en}${retry}`;
    }
    case 'DeadLettered':
      return `All ${data.attempt} attempts had failed, so the chain became a dead letter.`;
    case 'RedeliveryRequested':
      return `Attempt ${data.attempt} was requested ${data.automatic ? 'automatically' : 'by a user'}.`;
    case 'RetryCameDue':
      return 'The automatic retry came due.';
    case 'RetryCancelled':
      return `The automatic retry was dropped, because ${BECAUSE[data.reason]}.`;
    case 'PayloadErased':
      return `The payload and the responses were erased, because ${BECAUSE[data.reason]}.`;
  }
}

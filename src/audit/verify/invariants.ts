import { kindOf } from '../../../projections/history.js';
import { LIMITS } from '../../basics/limits.js';
import { NO_STREAM, type Stamped } from '../../log/event-log.js';
import { ALERTS_WORKSPACE, type WorkspaceEvent, workspaceStream } from '../../workspaces/workspace-events.js';
import { activeWebhooks, type Workspace, workspaceDecider } from '../../workspaces/workspace.js';
import type { AuditEvent } from '../audit-schemas.js';
import { type Breach, type Chains, followChains, noChains } from './chain-rules.js';
import { placeOfEvent, type Report } from './findings.js';
import { SpillingMap } from './spilling-map.js';

interface Stream {
  revision: number;
  at: string;
  workspace: string | null;
  publication?: Chains;
}

const WORKSPACES = workspaceStream('');

/** Checks events, in the order of the log, against the rules that the service promises to keep. */
export class Invariants {
  /** Any stream may get a further event at any time, so all of them have to be remembered. */
  private readonly streams: SpillingMap<Stream>;
  /** Those that have been seen from their first event on. */
  private readonly workspaces = new Map<string | null, Workspace>();
  /** By delivery id, where a third failure stands whose dead letter has not come yet. */
  private readonly owedDeadLetters = new Map<unknown, string>();

  /** `partial`: the events are those of a period, so streams may have begun before it. */
  constructor(
    private readonly partial: boolean,
    private readonly report: Report,
    streamsInMemory?: number,
  ) {
    this.streams = new SpillingMap(streamsInMemory);
  }

  check(event: AuditEvent): void {
    const { stream, revision, at, workspace } = event;
    const before = this.streams.get(stream);
    const publication = kindOf(event) === 'delivery' ? (before?.publication ?? noChains()) : undefined;
    const breaches = [this.checkSequence(event, before)];
    try {
      if (publication) breaches.push(followChains(publication, event, this.partial), this.checkDelivery(event));
      else if (stream.startsWith(WORKSPACES)) breaches.push(this.checkWorkspace(event));
    } catch {
      breaches.push(['malformed_event', `Its data is not that of a ${event.type}.`]);
    }
    this.streams.set(stream, { revision, at, workspace, publication });
    for (const breach of breaches) if (breach) this.report(breach[0], placeOfEvent(event), breach[1]);
  }

  end(): void {
    this.streams.close();
    for (const where of this.owedDeadLetters.values()) {
      this.report('missing_dead_letter', where, 'No dead letter follows this third failure.');
    }
  }

  private checkSequence(event: AuditEvent, before: Stream | undefined): Breach | undefined {
    if (!before && this.partial) return undefined;
    // A publication's first revision is its payload's, which is no part of the history.
    const expected = (before?.revision ?? (kindOf(event) === 'delivery' ? 0 : NO_STREAM)) + 1;
    if (event.revision !== expected) {
      return ['broken_sequence', `Revision ${expected} should stand here: an event was removed, added or moved.`];
    }
    if (!before) return undefined;
    if (event.at < before.at) return ['time_reversed', `Its time is before that of the event before it, ${before.at}.`];
    return event.workspace === before.workspace
      ? undefined
      : ['wrong_workspace', 'The stream is of another workspace.'];
  }

  private checkDelivery(event: AuditEvent): Breach | undefined {
    const { type, data, workspace } = event;
    if (type === 'DeadLettered') this.owedDeadLetters.delete(data.delivery_id);
    if (type === 'DeliveryFailed' && data.attempt === LIMITS.attempts) {
      this.owedDeadLetters.set(data.delivery_id, placeOfEvent(event));
    }
    if (type !== 'EventPublished' || workspace === ALERTS_WORKSPACE) return undefined;
    // A period may begin after a webhook's creation, or end before it by another instance's clock.
    if (this.partial) return undefined;
    const webhooks = this.workspaces.get(workspace)?.webhooks;
    const stranger = (data.webhook_ids as string[]).find((id) => !webhooks?.has(id));
    return stranger === undefined ? undefined : ['unknown_webhook', `The workspace has no webhook ${stranger}.`];
  }

  private checkWorkspace({ type, data, revision, workspace, actor, at }: AuditEvent): Breach | undefined {
    const fromStart = revision === 0 || !this.partial;
    const before = this.workspaces.get(workspace) ?? (fromStart ? workspaceDecider.initial : undefined);
    if (!before) return undefined;
    // `evolve` only carries along the fields that auditors do not see, so it works as well without them.
    const event = { type, data, meta: { actor, at: Date.parse(at) } } as unknown as Stamped<WorkspaceEvent>;
    const after = workspaceDecider.evolve(before, event, revision);
    this.workspaces.set(workspace, after);
    if (before.closed && type !== 'UserAccessRevoked')
      return ['change_after_closing', 'The workspace had been closed.'];
    if (after === before && 'webhook_id' in data) return ['unknown_webhook', 'The workspace has no such webhook.'];
    const excess = (state: Workspace) => activeWebhooks(state).length - (state.terms?.webhook_limit ?? 0);
    if (excess(after) <= 0 || excess(after) <= excess(before)) return undefined;
    const limit = after.terms?.webhook_limit ?? 0;
    return ['over_limit', `${limit + excess(after)} webhooks are active, and the plan allows ${limit}.`];
  }
}

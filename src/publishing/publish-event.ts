import { Inject } from '@nestjs/common';
import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { LIMITS } from '../basics/limits.js';
import { invalidField, Refusal } from '../basics/refusal.js';
import { Catalog } from '../catalog/catalog.js';
import { Dispatcher } from '../dispatch/dispatcher.js';
import { Endpoints } from '../dispatch/endpoints.js';
import { Keyring } from '../keys/keyring.js';
import type { WorkspaceOrigin } from '../log/event-log.js';
import { keyedEventId, randomEventId } from '../publications/ids.js';
import { PayloadVault } from '../publications/payload-vault.js';
import type { Publication } from '../publications/publication.js';
import { Publications } from '../publications/publications.js';
import { SETTINGS, type Settings } from '../settings/settings.js';
import {
  activeWebhooks,
  existingWebhooks,
  requireOpen,
  subscribersOf,
  type Workspace,
} from '../workspaces/workspace.js';
import { Workspaces } from '../workspaces/workspaces.js';
import type { DataText } from './data-text.js';
import { Intake } from './intake.js';
import { Publisher } from './publisher.js';

export const UNSENT_REASONS = ['unknown_workspace', 'no_webhooks', 'no_active_webhooks', 'not_subscribed'] as const;

export interface Accepted {
  id: string | null;
  deliveries: number;
  reason?: (typeof UNSENT_REASONS)[number];
}

export class PublishEvent extends Command<Accepted> {
  constructor(
    readonly origin: WorkspaceOrigin,
    readonly event: string,
    /** Only for checking. What is stored and sent is `source`. */
    readonly data: unknown,
    readonly source: DataText,
    readonly idempotencyKey: string | undefined,
  ) {
    super();
  }
}

@CommandHandler(PublishEvent)
export class PublishEventHandler implements ICommandHandler<PublishEvent> {
  private readonly idKey: Buffer;

  constructor(
    private readonly workspaces: Workspaces,
    private readonly publications: Publications,
    private readonly publisher: Publisher,
    private readonly endpoints: Endpoints,
    private readonly intake: Intake,
    private readonly dispatcher: Dispatcher,
    private readonly catalog: Catalog,
    private readonly vault: PayloadVault,
    keyring: Keyring,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {
    this.idKey = keyring.derive('event ids');
  }

  async execute(command: PublishEvent): Promise<Accepted> {
    const { origin, source, idempotencyKey: key } = command;
    const workspace = await this.workspaces.get(origin.workspace);
    requireOpen(workspace);
    const id = key === undefined ? randomEventId() : keyedEventId(this.idKey, origin.workspace, key);
    const event = this.catalog.spell(command.event);
    // What is wrong with an event does not wait for the intake.
    const flaw = this.flawIn(command, event);
    if (flaw) return this.unlessRepeated(id, command, flaw);
    // An estimate. The fan-out that counts is the one at the event's turn.
    const subscribers = subscribersOf(workspace, event);
    const incoming = {
      workspace: origin.workspace,
      event,
      payloadBytes: source.text.length,
      deliveries: subscribers.length,
      backedUp: this.dispatcher.backedUp(subscribers),
    };
    return this.intake.admit(incoming, () => this.publish(id, event, command));
  }

  private flawIn({ data, source }: PublishEvent, event: string): Refusal | undefined {
    const limit = this.settings.MAX_PAYLOAD_BYTES;
    if (Buffer.byteLength(source.text) > limit) {
      return new Refusal(413, 'payload_too_large', `data is larger than ${limit} bytes.`, { limit });
    }
    if (source.depth > LIMITS.nestingDepth) {
      return invalidField('data', 'nested_too_deeply', `nests deeper than ${LIMITS.nestingDepth} levels.`);
    }
    return this.catalog.typeRefusal(event, 'event') ?? this.catalog.dataRefusal(event, data);
  }

  private async publish(id: string, event: string, command: PublishEvent): Promise<Accepted> {
    const { origin, source } = command;
    const workspace = await this.workspaces.get(origin.workspace);
    requireOpen(workspace);
    const endpoints = subscribersOf(workspace, event).map((webhook) => this.endpoints.of(webhook));
    if (endpoints.length === 0) {
      return this.unlessRepeated(id, command, { id: null, deliveries: 0, reason: whyUnsent(workspace) });
    }
    const full = this.intake.backlogRefusal(origin.workspace);
    if (full) return this.unlessRepeated(id, command, full);

    const payload = Buffer.from(source.text);
    const { state, repeated } = await this.publisher.publish(origin, { id, event, endpoints, payload, urgent: false });
    return repeated ? this.answerRepeat(id, state, command) : { id, deliveries: state.chains.length };
  }

  /** A repeat gets its first answer, whatever has changed since. Where there is an append, that finds the repeat. */
  private async unlessRepeated(id: string, command: PublishEvent, answer: Accepted | Refusal): Promise<Accepted> {
    const earlier = command.idempotencyKey === undefined ? undefined : await this.publications.get(id);
    if (earlier?.published) return this.answerRepeat(id, earlier, command);
    if (answer instanceof Refusal) throw answer;
    return answer;
  }

  private answerRepeat(id: string, earlier: Publication, { event, source }: PublishEvent): Accepted {
    const payload = Buffer.from(source.text);
    const { sealedPayload, published, chains } = earlier;
    const same =
      !sealedPayload ||
      (published?.event === this.catalog.spell(event) && this.vault.open(id, sealedPayload).bytes.equals(payload));
    if (same) return { id, deliveries: chains.length };
    throw new Refusal(
      409,
      'idempotency_conflict',
      'This idempotency key has been used for another event or other data.',
    );
  }
}

function whyUnsent(workspace: Workspace): NonNullable<Accepted['reason']> {
  if (!workspace.terms) return 'unknown_workspace';
  if (existingWebhooks(workspace).length === 0) return 'no_webhooks';
  return activeWebhooks(workspace).length === 0 ? 'no_active_webhooks' : 'not_subscribed';
}

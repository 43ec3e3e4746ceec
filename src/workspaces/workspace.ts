import { notFound, Refusal } from '../basics/refusal.js';
import type { Plan } from '../catalog/catalog.js';
import type { Decider } from '../log/decider.js';
import type { Actor, Meta, Stamped } from '../log/event-log.js';
import type { PlanTerms, WebhookConfig, WebhookStatus, WorkspaceEvent } from './workspace-events.js';

export interface StatusReason {
  code: 'created' | 'user' | 'downgrade' | 'upgrade' | 'no_room';
  plan: string | null;
  actor: Actor;
  at: number;
}

export interface Webhook {
  id: string;
  config: WebhookConfig;
  status: WebhookStatus;
  reason: StatusReason;
  deleted: boolean;
  sealedSecret: string;
  /** 1 at creation, and one more with each rotation. */
  secretGeneration: number;
  createdAt: number;
  updatedAt: number;
  /** The revision of its last change. A claim names it, and so names the URL and the secret that it used. */
  revision: number;
}

export interface Workspace {
  terms: PlanTerms | undefined;
  /** Oldest first, deleted ones included. */
  webhooks: ReadonlyMap<string, Webhook>;
  /** How often each user's access has been revoked. A credential holds while the count is the one it was made at. */
  revocations: ReadonlyMap<string, number>;
  closed: boolean;
}

function evolve(state: Workspace, event: Stamped<WorkspaceEvent>, revision: number): Workspace {
  switch (event.type) {
    case 'PlanUpgraded':
    case 'PlanDowngraded':
    case 'PlanConfirmed':
      return { ...state, terms: event.data };
    case 'UserAccessRevoked': {
      const user = event.data.user_id;
      return { ...state, revocations: new Map(state.revocations).set(user, revocationsOf(state, user) + 1) };
    }
    case 'WorkspaceClosed':
      return { ...state, closed: true };
    default: {
      const webhook = evolveWebhook(state.webhooks.get(event.data.webhook_id), event);
      if (!webhook) return state;
      const changed = { ...webhook, updatedAt: event.meta.at, revision };
      return { ...state, webhooks: new Map(state.webhooks).set(webhook.id, changed) };
    }
  }
}

function evolveWebhook(
  webhook: Webhook | undefined,
  { type, data, meta }: Stamped<Extract<WorkspaceEvent, { data: { webhook_id: string } }>>,
): Omit<Webhook, 'updatedAt' | 'revision'> | undefined {
  if (type === 'WebhookCreated') {
    const { webhook_id: id, status, sealed_secret: sealedSecret, ...config } = data;
    const reason = because('created', meta);
    return { id, config, status, reason, deleted: false, sealedSecret, secretGeneration: 1, createdAt: meta.at };
  }
  if (!webhook) return undefined;
  switch (type) {
    case 'WebhookUpdated': {
      const { webhook_id, ...changes } = data;
      return { ...webhook, config: { ...webhook.config, ...changes } };
    }
    case 'SecretRotated':
      return { ...webhook, sealedSecret: data.sealed_secret, secretGeneration: webhook.secretGeneration + 1 };
    case 'WebhookDisabled':
    case 'WebhookEnabled': {
      const reason = because(data.reason, meta, data.reason === 'user' ? null : data.plan);
      return { ...webhook, status: type === 'WebhookEnabled' ? 'active' : 'disabled', reason };
    }
    case 'WebhookDeleted':
      return { ...webhook, deleted: true };
    case 'WebhookRestored':
      return data.no_room
        ? { ...webhook, deleted: false, status: 'disabled', reason: because('no_room', meta) }
        : { ...webhook, deleted: false };
  }
}

const because = (code: StatusReason['code'], { actor, at }: Meta, plan: string | null = null) => ({
  code,
  plan,
  actor,
  at,
});

export const workspaceDecider: Decider<Workspace, WorkspaceEvent> = {
  initial: { terms: undefined, webhooks: new Map(), revocations: new Map(), closed: false },
  evolve,
};

export const termsOf = (state: Workspace, defaultPlan: Plan): PlanTerms =>
  state.terms ?? { plan: defaultPlan.id, webhook_limit: defaultPlan.webhook_limit, decided_at: null };

export const revocationsOf = (state: Workspace, user: string) => state.revocations.get(user) ?? 0;

/** Those that are not deleted, oldest first. */
export const existingWebhooks = (state: Workspace) =>
  state.closed ? [] : [...state.webhooks.values()].filter((webhook) => !webhook.deleted);

export const activeWebhooks = (state: Workspace) =>
  existingWebhooks(state).filter((webhook) => webhook.status === 'active');

export const subscribersOf = (state: Workspace, event: string) =>
  activeWebhooks(state).filter(({ config }) => config.events.includes(event));

export function requireOpen(state: Workspace): void {
  if (state.closed) throw new Refusal(410, 'workspace_closed', 'This workspace has been closed.');
}

export function requireWebhook(state: Workspace, id: string): Webhook {
  requireOpen(state);
  const webhook = state.webhooks.get(id);
  if (!webhook || webhook.deleted) throw notFound('webhook');
  return webhook;
}

export function requireActiveWebhook(state: Workspace, id: string): Webhook {
  const webhook = requireWebhook(state, id);
  if (webhook.status === 'active') return webhook;
  throw new Refusal(409, 'webhook_disabled', 'This webhook is disabled. Enable it first.');
}

import { isDeepStrictEqual } from 'node:util';
import { notFound, Refusal } from '../basics/refusal.js';
import type { Plan } from '../catalog/catalog.js';
import type { WebhookConfig, WebhookStatus, WorkspaceEvent } from './workspace-events.js';
import { activeWebhooks, existingWebhooks, requireOpen, requireWebhook, termsOf, type Workspace } from './workspace.js';

/** The catalog's plans, of which the first is the default. */
type Plans = readonly Plan[];

const terms = (state: Workspace, plans: Plans) => termsOf(state, plans[0] as Plan);

function requireRoom(state: Workspace, plans: Plans, taken: number): void {
  const limit = terms(state, plans).webhook_limit;
  if (taken < limit) return;
  const smallest = plans.find((plan) => plan.webhook_limit > 0);
  throw limit === 0 && smallest
    ? new Refusal(403, 'plan_required', `Webhooks are available from ${smallest.name}.`)
    : new Refusal(409, 'webhook_limit_reached', `The plan's limit of ${limit} webhooks has been reached.`, { limit });
}

export function createWebhook(
  state: Workspace,
  plans: Plans,
  webhook: { id: string; config: WebhookConfig; status: WebhookStatus; sealedSecret: string },
): WorkspaceEvent[] {
  requireOpen(state);
  requireRoom(state, plans, existingWebhooks(state).length);
  const created: WorkspaceEvent = {
    type: 'WebhookCreated',
    data: { webhook_id: webhook.id, ...webhook.config, status: webhook.status, sealed_secret: webhook.sealedSecret },
  };
  // The history must show which limit allowed it, whatever the catalog says later.
  return state.terms ? [created] : [{ type: 'PlanConfirmed', data: terms(state, plans) }, created];
}

export function editWebhook(
  state: Workspace,
  plans: Plans,
  id: string,
  { status, ...wanted }: Partial<WebhookConfig> & { status?: WebhookStatus },
): WorkspaceEvent[] {
  const webhook = requireWebhook(state, id);
  const events: WorkspaceEvent[] = [];
  const changes = Object.entries<unknown>(wanted).filter(
    ([key, value]) => value !== undefined && !isDeepStrictEqual(value, webhook.config[key as keyof WebhookConfig]),
  );
  if (changes.length > 0) {
    events.push({ type: 'WebhookUpdated', data: { webhook_id: id, ...Object.fromEntries(changes) } });
  }
  if (status === 'active' && webhook.status === 'disabled') {
    requireRoom(state, plans, activeWebhooks(state).length);
    events.push({ type: 'WebhookEnabled', data: { webhook_id: id, reason: 'user' } });
  }
  if (status === 'disabled' && webhook.status === 'active') {
    events.push({ type: 'WebhookDisabled', data: { webhook_id: id, reason: 'user' } });
  }
  return events;
}

export function rotateSecret(state: Workspace, id: string, sealedSecret: string): WorkspaceEvent[] {
  requireWebhook(state, id);
  return [{ type: 'SecretRotated', data: { webhook_id: id, sealed_secret: sealedSecret } }];
}

export function deleteWebhook(state: Workspace, id: string): WorkspaceEvent[] {
  requireWebhook(state, id);
  return [{ type: 'WebhookDeleted', data: { webhook_id: id } }];
}

export function restoreWebhook(state: Workspace, plans: Plans, id: string): WorkspaceEvent[] {
  requireOpen(state);
  const webhook = state.webhooks.get(id);
  if (!webhook) throw notFound('webhook');
  if (!webhook.deleted) return [];
  const full = activeWebhooks(state).length >= terms(state, plans).webhook_limit;
  return [{ type: 'WebhookRestored', data: { webhook_id: id, no_room: full && webhook.status === 'active' } }];
}

import { invalidField, Refusal } from '../basics/refusal.js';
import type { Plan } from '../catalog/catalog.js';
import type { PlanTerms, WorkspaceEvent } from './workspace-events.js';
import { activeWebhooks, existingWebhooks, requireOpen, termsOf, type Webhook, type Workspace } from './workspace.js';

const MOST_CLOCK_SKEW_MS = 5 * 60_000;

export interface PlanRequest {
  plan: Plan;
  webhookLimit: number | undefined;
  decidedAt: number | undefined;
}

export interface PlanChange {
  outcome: 'applied' | 'unchanged' | 'stale';
  /** Those in force afterwards. */
  terms: PlanTerms;
  events: WorkspaceEvent[];
}

export function changePlan(state: Workspace, defaultPlan: Plan, request: PlanRequest, now: number): PlanChange {
  requireOpen(state);
  check(request, now);
  const current = termsOf(state, defaultPlan);
  const last = current.decided_at ?? -1;
  const decidedAt = request.decidedAt ?? Math.max(now, last);
  if (decidedAt < last) return { outcome: 'stale', terms: current, events: [] };

  const samePlan = request.plan.id === current.plan;
  const limit = request.webhookLimit ?? (samePlan ? current.webhook_limit : request.plan.webhook_limit);
  const terms = { plan: request.plan.id, webhook_limit: limit, decided_at: decidedAt };
  const outcome = samePlan && limit === current.webhook_limit ? 'unchanged' : 'applied';
  if (decidedAt === last && outcome === 'unchanged') return { outcome, terms, events: [] };
  if (request.decidedAt === last) {
    throw new Refusal(409, 'plan_conflict', 'Another plan or limit has already been taken for this decided_at.');
  }
  if (limit < current.webhook_limit) return { outcome, terms, events: downgrade(state, terms) };
  if (limit > current.webhook_limit) return { outcome, terms, events: upgrade(state, terms) };
  return { outcome, terms, events: [{ type: 'PlanConfirmed', data: terms }] };
}

function check({ plan, webhookLimit, decidedAt }: PlanRequest, now: number): void {
  if (webhookLimit !== undefined && webhookLimit !== plan.webhook_limit && !plan.adjustable) {
    throw invalidField('webhook_limit', 'limit_not_adjustable', `${plan.name} always has ${plan.webhook_limit}.`);
  }
  if (decidedAt !== undefined && decidedAt > now + MOST_CLOCK_SKEW_MS) {
    throw invalidField('decided_at', 'decided_in_future', 'is more than 5 minutes ahead.');
  }
}

/** The webhooks go off before the limit drops, so that the limit holds after every single event. */
function downgrade(state: Workspace, terms: PlanTerms): WorkspaceEvent[] {
  const disables = activeWebhooks(state)
    .slice(terms.webhook_limit)
    .map(({ id }): WorkspaceEvent => {
      return { type: 'WebhookDisabled', data: { webhook_id: id, reason: 'downgrade', plan: terms.plan } };
    });
  return [...disables, { type: 'PlanDowngraded', data: terms }];
}

function upgrade(state: Workspace, terms: PlanTerms): WorkspaceEvent[] {
  const byOwner = ({ reason }: Webhook) => Number(reason.code === 'user' || reason.code === 'created');
  const enables = existingWebhooks(state)
    .filter(({ status }) => status === 'disabled')
    .sort((a, b) => byOwner(a) - byOwner(b))
    .slice(0, terms.webhook_limit - activeWebhooks(state).length)
    .map(({ id }): WorkspaceEvent => {
      return { type: 'WebhookEnabled', data: { webhook_id: id, reason: 'upgrade', plan: terms.plan } };
    });
  return [{ type: 'PlanUpgraded', data: terms }, ...enables];
}

import type { Fact } from '../log/event-log.js';

export type WebhookStatus = 'active' | 'disabled';

/** What an owner can edit, apart from the status. */
export interface WebhookConfig {
  url: string;
  events: string[];
  description: string;
  auto_retry: { delays_s: number[] } | null;
  standard_webhooks: boolean;
  headers: { name: string; sealed_value: string }[];
  rate_limit_per_s: number | null;
}

export interface PlanTerms {
  plan: string;
  webhook_limit: number;
  /** When billing decided. Null where the catalog's first plan was taken for want of any word from billing. */
  decided_at: number | null;
}

type OfWebhook<Type extends string, Data = object> = Fact<Type, { webhook_id: string } & Data>;

export type WorkspaceEvent =
  | OfWebhook<'WebhookCreated', WebhookConfig & { status: WebhookStatus; sealed_secret: string }>
  | OfWebhook<'WebhookUpdated', Partial<WebhookConfig>>
  | OfWebhook<'SecretRotated', { sealed_secret: string }>
  | OfWebhook<'WebhookDisabled', { reason: 'user' } | { reason: 'downgrade'; plan: string }>
  | OfWebhook<'WebhookEnabled', { reason: 'user' } | { reason: 'upgrade'; plan: string }>
  | OfWebhook<'WebhookDeleted'>
  /** `no_room`: it was active, and comes back disabled because the limit has been reached since. */
  | OfWebhook<'WebhookRestored', { no_room: boolean }>
  | Fact<'PlanUpgraded', PlanTerms>
  | Fact<'PlanDowngraded', PlanTerms>
  /** The limit stays as it is: a renewal, as a rule. */
  | Fact<'PlanConfirmed', PlanTerms>
  | Fact<'UserAccessRevoked', { user_id: string }>
  | Fact<'WorkspaceClosed'>;

/** The escaping keeps ids that differ in any way apart, and `$` out of stream names. */
export const workspaceStream = (workspace: string) => `workspace-${encodeURIComponent(workspace)}`;

/** The service's own alerts are published in this workspace, which no request can name. */
export const ALERTS_WORKSPACE = 'linkharbor:alerts';

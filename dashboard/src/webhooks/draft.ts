import type { Webhook } from './webhook-queries';

/** A webhook as its form holds it. */
export interface Draft extends Pick<Webhook, 'url' | 'events' | 'description' | 'status' | 'standard_webhooks'> {
  /** Empty without automatic retries. */
  delays: number[];
  /** `masked` stands for a stored value, which is kept while `value` is empty. */
  headers: { name: string; value: string; masked?: string }[];
  rate: string;
}

export interface DraftProps {
  draft: Draft;
  errors: Partial<Record<string, string>>;
  change: (changes: Partial<Draft>) => void;
}

export const EMPTY_DRAFT: Draft = {
  url: '',
  events: [],
  description: '',
  status: 'active',
  standard_webhooks: false,
  delays: [],
  headers: [],
  rate: '',
};

export const draftOf = (webhook: Webhook): Draft => ({
  ...webhook,
  delays: webhook.auto_retry?.delays_s ?? [],
  headers: Object.entries(webhook.headers).map(([name, masked]) => ({ name, value: '', masked })),
  rate: String(webhook.rate_limit_per_s ?? ''),
});

export const filledHeaders = ({ headers }: Draft) => headers.filter(({ name, value }) => name.trim() || value.trim());

export const settingsOf = (draft: Draft) => ({
  url: draft.url,
  events: draft.events,
  description: draft.description,
  status: draft.status,
  standard_webhooks: draft.standard_webhooks,
  auto_retry: draft.delays.length > 0 ? { delays_s: draft.delays } : null,
  headers: Object.fromEntries(filledHeaders(draft).map(({ name, value, masked = '' }) => [name, value || masked])),
  rate_limit_per_s: draft.rate.trim() ? Number(draft.rate) : null,
});

/** Only what the user changed, so that saving does not undo what a colleague or a plan change did meanwhile. */
export function changesBetween(initial: Draft, draft: Draft): Partial<ReturnType<typeof settingsOf>> {
  const before: Record<string, unknown> = settingsOf(initial);
  return Object.fromEntries(
    Object.entries(settingsOf(draft)).filter(([name, value]) => JSON.stringify(value) !== JSON.stringify(before[name])),
  );
}

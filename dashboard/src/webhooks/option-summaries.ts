import type { TFunction } from 'i18next';
import type { Schemas } from '../api/client';
import { formatSeconds } from '../i18n/format';
import type { Webhook } from './webhook-queries';

/** A few words for each option that is switched on. */
export function optionSummaries(webhook: Webhook | Schemas['PastWebhook'], t: TFunction): string[] {
  const { auto_retry, standard_webhooks, headers, rate_limit_per_s: rate } = webhook;
  const count = Object.keys(headers).length;
  return [
    auto_retry && t('options.retrySummary', { delays: auto_retry.delays_s.map(formatSeconds).join(' + ') }),
    standard_webhooks && t('options.standard'),
    count > 0 && t('options.headerCount', { count }),
    rate !== null && t('options.rateSummary', { rate }),
  ].filter((summary) => typeof summary === 'string');
}

import { useId } from 'react';
import { useTranslation } from 'react-i18next';
import { Link } from 'react-router';
import { failureText } from '../api/problems';
import { formatMs } from '../i18n/format';
import { Chips, Time } from '../ui/display';
import { TONE_ICONS } from '../ui/states';
import { Health } from './health';
import { optionSummaries } from './option-summaries';
import { StatusBadge, StatusReason } from './status';
import { WebhookActions } from './webhook-actions';
import type { Webhook } from './webhook-queries';

export function WebhookCard({ webhook }: { webhook: Webhook }) {
  const { t } = useTranslation();
  const titleId = useId();
  const page = `/webhooks/${webhook.id}`;
  const options = optionSummaries(webhook, t);
  return (
    <article className="card webhook" aria-labelledby={titleId}>
      <div className="webhook-main">
        <div className="webhook-identity">
          <div className="webhook-title">
            <h2 id={titleId} className="clamp" title={webhook.url}>
              <Link to={`${page}/deliveries`}>{webhook.url}</Link>
            </h2>
            <StatusBadge status={webhook.status} />
          </div>
          {webhook.description && <p className="muted">{webhook.description}</p>}
          <Chips names={webhook.events} />
          {options.length > 0 && <p className="note">{options.join(' · ')}</p>}
          <StatusReason webhook={webhook} />
        </div>
        <Health webhookId={webhook.id} />
      </div>
      {webhook.last_test && <LastTest test={webhook.last_test} />}
      <div className="webhook-footer">
        <div className="row">
          <Link className="button" to={`${page}/deliveries`}>
            {t('deliveries.title')}
          </Link>
          <Link className="button" to={`${page}/verification`}>
            {t('verification.title')}
          </Link>
          <Link className="button" to={`${page}/history`}>
            {t('history.title')}
          </Link>
        </div>
        <WebhookActions webhook={webhook} />
      </div>
    </article>
  );
}

function LastTest({ test }: { test: NonNullable<Webhook['last_test']> }) {
  const { t } = useTranslation();
  const tone = test.status === 'succeeded' ? 'good' : 'bad';
  const Icon = TONE_ICONS[tone];
  return (
    <div className="last-test" data-tone={tone} role="status">
      <Icon />
      <div>
        <p className="row">
          <strong>{t(tone === 'good' ? 'test.delivered' : 'test.notDelivered')}</strong>
          <span>{test.http_status === null ? t('test.noResponse') : `HTTP ${test.http_status}`}</span>
          {test.duration_ms !== null && <span>{formatMs(test.duration_ms)}</span>}
          <Link className="muted end" to={`/webhooks/${test.webhook_id}/deliveries?delivery=${test.id}`}>
            {t('test.last')} <Time at={test.created_at} />
          </Link>
        </p>
        {test.error && <p className="muted">{failureText(test.error)}</p>}
        {test.response_excerpt && <samp className="clamp muted">{test.response_excerpt}</samp>}
      </div>
    </div>
  );
}

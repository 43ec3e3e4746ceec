import { useQuery } from '@tanstack/react-query';
import { History } from 'lucide-react';
import { useTranslation } from 'react-i18next';
import { usePlanName } from '../api/catalog';
import { answerOf, api, type Schemas } from '../api/client';
import { Button } from '../ui/button';
import { Chips, Facts, Time } from '../ui/display';
import { TextField } from '../ui/fields';
import { Empty, Loaded, Notice } from '../ui/states';
import { optionSummaries } from '../webhooks/option-summaries';
import { StatusBadge, StatusReason } from '../webhooks/status';
import { useAuditAddress, useAuditor } from './auditor';
import { FilterForm } from './filter-form';
import { maskedUrl } from './wording';

export function PastWorkspace() {
  const { t } = useTranslation();
  const planName = usePlanName();
  const { headers, workspace: limitedTo } = useAuditor();
  const { get } = useAuditAddress();
  const params = { path: { workspace: limitedTo ?? get('workspace') ?? '' }, query: { at: get('at') } };
  const past = useQuery({
    queryKey: ['audit', 'workspace', params],
    queryFn: () => answerOf(api.GET('/v1/audit/workspaces/{workspace}', { headers, params })),
    enabled: params.path.workspace !== '',
  });
  return (
    <>
      <div className="card">
        <FilterForm>
          {(bind) => <TextField type="datetime-local" step={1} label={t('audit.at')} {...bind('at')} />}
        </FilterForm>
        {past.isEnabled ? (
          <Loaded query={past}>
            {({ workspace, at, plan, webhook_limit: limit, webhooks, closed, revision }) => (
              <div className="padded stack">
                {revision === null && <Notice>{t('audit.notYet')}</Notice>}
                {closed && <Notice tone="warn">{t('problems.workspace_closed')}</Notice>}
                <Facts
                  rows={[
                    [t('audit.workspace'), workspace],
                    [t('deliveries.time'), <Time at={at} />],
                    [
                      t('audit.plan'),
                      `${planName(plan)} · ${t('webhooks.usage', { used: webhooks.length, limit })} Webhooks`,
                    ],
                  ]}
                />
              </div>
            )}
          </Loaded>
        ) : (
          <Empty icon={History} title={t('audit.pickTitle')} text={t('audit.pickText')} />
        )}
      </div>
      {past.data?.webhooks.map((webhook) => (
        <PastWebhook key={webhook.id} webhook={webhook} />
      ))}
    </>
  );
}

function PastWebhook({ webhook }: { webhook: Schemas['PastWebhook'] }) {
  const { t } = useTranslation();
  const { set } = useAuditAddress();
  return (
    <article className="card padded stack tight">
      <div className="webhook-title">
        <h2>{maskedUrl(webhook.url)}</h2>
        <StatusBadge status={webhook.status} />
      </div>
      <StatusReason webhook={webhook} />
      <Facts
        rows={[
          [t('audit.webhook'), <code>{webhook.id}</code>],
          [t('form.description'), webhook.description || null],
          [t('form.events'), <Chips names={webhook.events} />],
          [t('audit.generation'), webhook.secret_generation],
          [t('options.title'), optionSummaries(webhook, t).join(' · ') || null],
        ]}
      />
      <div>
        <Button className="compact" onClick={() => set({ view: 'timeline', webhook: webhook.id })}>
          {t('audit.itsTimeline')}
        </Button>
      </div>
    </article>
  );
}

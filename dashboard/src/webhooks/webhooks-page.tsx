import { useQuery } from '@tanstack/react-query';
import { Webhook as WebhookIcon } from 'lucide-react';
import { useState } from 'react';
import { useTranslation } from 'react-i18next';
import { useCatalog, usePlanName } from '../api/catalog';
import { answerOf, api, type Schemas, W } from '../api/client';
import { SLOW } from '../api/query-client';
import { useWorkspacePath } from '../shell/session';
import { Button } from '../ui/button';
import { PageHeading } from '../ui/display';
import { Empty, Loaded, Notice } from '../ui/states';
import { WebhookCard } from './webhook-card';
import { CreateWebhook } from './webhook-dialogs';

export function WebhooksPage() {
  const { t } = useTranslation();
  const params = { path: useWorkspacePath() };
  const [creating, setCreating] = useState(false);
  const overview = useQuery({
    queryKey: ['overview'],
    async queryFn() {
      const [plan, { data: webhooks }] = await Promise.all([
        answerOf(api.GET(`${W}/plan`, { params })),
        answerOf(api.GET(`${W}/webhooks`, { params })),
      ]);
      return { plan, webhooks };
    },
    ...SLOW,
  });
  const plan = overview.data?.plan;
  const smallest = useCatalog().data?.plans.find(({ webhook_limit }) => webhook_limit > 0);
  const noneAllowed = smallest ? t('webhooks.availableFrom', { plan: smallest.name }) : t('problems.plan_required');

  return (
    <>
      <PageHeading title={t('webhooks.title')} text={t('webhooks.intro')}>
        {plan && <PlanUsage plan={plan} />}
        {plan && plan.webhook_limit > 0 && (
          <Button className="primary" disabled={plan.used >= plan.webhook_limit} onClick={() => setCreating(true)}>
            {t('webhooks.new')}
          </Button>
        )}
      </PageHeading>
      <Loaded query={overview}>
        {({ plan: { used, webhook_limit: limit }, webhooks }) =>
          webhooks.length === 0 ? (
            <div className="card">
              <Empty
                icon={WebhookIcon}
                title={limit === 0 ? noneAllowed : t('webhooks.empty')}
                text={t(limit === 0 ? 'webhooks.upgrade' : 'webhooks.emptyHint')}
              />
            </div>
          ) : (
            <>
              {used >= limit && <Notice>{limit === 0 ? noneAllowed : t('webhooks.full')}</Notice>}
              {webhooks.map((webhook) => (
                <WebhookCard key={webhook.id} webhook={webhook} />
              ))}
            </>
          )
        }
      </Loaded>
      {creating && <CreateWebhook onClose={() => setCreating(false)} />}
    </>
  );
}

function PlanUsage({ plan: { plan, used, webhook_limit: limit } }: { plan: Schemas['Plan'] }) {
  const { t } = useTranslation();
  return (
    <div className="usage">
      <span>
        <strong>{usePlanName()(plan)}</strong>
        {limit > 0 && ` · ${t('webhooks.usage', { used, limit })}`}
      </span>
      {limit > 0 && <progress value={used} max={limit} aria-hidden />}
    </div>
  );
}

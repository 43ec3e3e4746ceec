import { useQuery } from '@tanstack/react-query';
import { ChevronLeft, SearchX } from 'lucide-react';
import { useTranslation } from 'react-i18next';
import { Link, NavLink, Outlet, useNavigate, useParams } from 'react-router';
import { answerOf, api, H } from '../api/client';
import { SLOW } from '../api/query-client';
import { useWebhookPath } from '../shell/session';
import { Empty, Loaded } from '../ui/states';
import { StatusBadge, StatusReason } from './status';
import { WebhookActions } from './webhook-actions';

export function WebhookPage() {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const path = useWebhookPath(useParams().id ?? '');
  const query = useQuery({
    queryKey: ['webhook', path.id],
    queryFn: () => answerOf(api.GET(H, { params: { path } })),
    ...SLOW,
  });
  return (
    <>
      <Link className="back" to="/">
        <ChevronLeft />
        {t('webhooks.all')}
      </Link>
      <Loaded query={query} missing={<Empty icon={SearchX} title={t('webhooks.missing')} />}>
        {(webhook) => (
          <>
            <div className="page-heading">
              <title>{webhook.description || webhook.url}</title>
              <div>
                <div className="webhook-title">
                  <h1 className="clamp" title={webhook.url}>
                    {webhook.url}
                  </h1>
                  <StatusBadge status={webhook.status} />
                </div>
                {webhook.description && <p className="muted">{webhook.description}</p>}
                <StatusReason webhook={webhook} />
              </div>
              <WebhookActions
                webhook={webhook}
                onTested={({ id }) => void navigate(`deliveries?delivery=${id}`)}
                onDeleted={() => void navigate('/')}
              />
            </div>
            <nav className="tabs" aria-label={t('webhooks.sections')}>
              <NavLink to="deliveries">{t('deliveries.title')}</NavLink>
              <NavLink to="verification">{t('verification.title')}</NavLink>
              <NavLink to="history">{t('history.title')}</NavLink>
            </nav>
            <Outlet context={webhook} />
          </>
        )}
      </Loaded>
    </>
  );
}

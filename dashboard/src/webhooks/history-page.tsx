import { useInfiniteQuery } from '@tanstack/react-query';
import { useTranslation } from 'react-i18next';
import { usePlanName } from '../api/catalog';
import { answerOf, api, H, type Schemas } from '../api/client';
import { formatSeconds } from '../i18n/format';
import { useWebhookPath } from '../shell/session';
import { Chips, Facts, Time } from '../ui/display';
import { More, pagesOf } from '../ui/more';
import { Loaded } from '../ui/states';
import { useActorName } from './status';
import { useWebhook } from './webhook-queries';

export function HistoryPage() {
  const path = useWebhookPath(useWebhook().id);
  const history = useInfiniteQuery({
    queryKey: ['history', path.id],
    ...pagesOf((cursor) => answerOf(api.GET(`${H}/history`, { params: { path, query: { cursor } } }))),
  });
  return (
    <div className="card">
      <Loaded query={history}>
        {(changes) => (
          <ol className="timeline padded">
            {changes.map((change, at) => (
              <Change key={changes.length - at} {...change} />
            ))}
          </ol>
        )}
      </Loaded>
      <More query={history} />
    </div>
  );
}

function Change({ type, at, actor, data }: Schemas['WebhookChange']) {
  const { t } = useTranslation();
  const [planName, actorName] = [usePlanName(), useActorName()];
  const byPlan = data.reason !== 'user' && data.reason;
  // An edit shows what it switched off. A creation leaves out what was never on.
  const orOff = (given: unknown, text: string | false | null | undefined) =>
    text || (given !== undefined && type === 'WebhookUpdated' && '–');
  const { description, auto_retry, standard_webhooks, headers, rate_limit_per_s: rate } = data;
  return (
    <li data-tone={type === 'WebhookEnabled' || type === 'WebhookCreated' ? 'good' : 'plain'}>
      <p className="row">
        <strong>{t(`history.${type}`)}</strong>
        <span className="muted">
          {byPlan ? t('history.byPlan', { plan: planName(data.plan) }) : t('history.by', { who: actorName(actor) })}
        </span>
        <span className="muted end">
          <Time at={at} />
        </span>
      </p>
      {data.no_room && <p className="note">{t('reason.no_room')}</p>}
      <Facts
        rows={[
          ['URL', data.url],
          [t('form.events'), data.events && <Chips names={data.events} />],
          [t('form.description'), orOff(description, description)],
          [t('form.status'), data.status && t(`status.${data.status}`)],
          [t('options.retry'), orOff(auto_retry, auto_retry?.delays_s.map(formatSeconds).join(' + '))],
          [t('options.standard'), orOff(standard_webhooks, standard_webhooks && t('status.active'))],
          [t('options.headers'), orOff(headers, Object.keys(headers ?? {}).join(', '))],
          [t('options.rate'), orOff(rate, rate?.toString())],
        ]}
      />
    </li>
  );
}

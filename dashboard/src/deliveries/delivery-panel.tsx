import { useQuery } from '@tanstack/react-query';
import { SearchX, X } from 'lucide-react';
import { useEffect, useRef } from 'react';
import { useTranslation } from 'react-i18next';
import { LIMITS } from '../../../src/basics/limits';
import type { Schemas } from '../api/client';
import { failureText } from '../api/problems';
import { LIVE } from '../api/query-client';
import { formatMs } from '../i18n/format';
import { useWebhookPath } from '../shell/session';
import { CopyButton, IconButton } from '../ui/button';
import { Facts, Time } from '../ui/display';
import { Empty, Loaded, Notice } from '../ui/states';
import { useWebhook } from '../webhooks/webhook-queries';
import { Exchange } from './exchange';
import { useLogAddress } from './log-address';
import { NextRetry, Outcome, RetryButton, TONES } from './outcome';
import { readDelivery } from './read-delivery';

type Detail = Schemas['DeliveryDetail'];

const canChange = ({ chain }: Detail) =>
  chain.at(-1)?.status === 'pending' || (chain.at(-1)?.status === 'failed' && chain.length < LIMITS.attempts);

export function DeliveryPanel({ id }: { id: string }) {
  const { t } = useTranslation();
  const log = useLogAddress();
  const panel = useRef<HTMLElement>(null);
  const path = useWebhookPath(useWebhook().id);
  const query = useQuery({
    queryKey: ['delivery', path.id, id],
    queryFn: () => readDelivery(path, id),
    refetchInterval: ({ state: { data } }) => data !== undefined && canChange(data) && LIVE.refetchInterval,
  });

  useEffect(() => {
    panel.current?.focus();
  }, [id]);

  const close = () => log.open(null);
  const missing = <Empty icon={SearchX} title={t('details.missing')} text={t('details.missingHint')} />;
  return (
    <section
      ref={panel}
      className="card panel"
      tabIndex={-1}
      aria-label={t('details.title')}
      onKeyDown={({ key }) => {
        if (key === 'Escape') close();
      }}
    >
      <IconButton icon={X} label={t('details.close')} data-corner onClick={close} />
      <Loaded query={query} missing={missing}>
        {(delivery) => (
          <>
            <Summary delivery={delivery} />
            {(delivery.chain.length > 1 || delivery.next_retry_at) && <Attempts delivery={delivery} />}
            <Exchange delivery={delivery} />
          </>
        )}
      </Loaded>
    </section>
  );
}

function Summary({ delivery }: { delivery: Detail }) {
  const { t } = useTranslation();
  const { open } = useLogAddress();
  const id = (
    <span className="with-copy">
      <code>{delivery.id}</code>
      <CopyButton text={delivery.id} what={t('deliveries.id')} />
    </span>
  );
  return (
    <div className="panel-section">
      <div className="row panel-title">
        <h2 className="mono">{delivery.event}</h2>
        <Outcome delivery={delivery} />
        {delivery.retryable && <RetryButton delivery={delivery} onRetried={open} />}
      </div>
      {delivery.error && <Notice tone="warn">{failureText(delivery.error)}</Notice>}
      {delivery.payload_erased && <Notice>{t('details.erased')}</Notice>}
      {delivery.times_sent > 1 && <Notice>{t('details.resent', { times: delivery.times_sent })}</Notice>}
      <Facts
        rows={[
          [t('deliveries.id'), id],
          [t('deliveries.time'), <Time at={delivery.created_at} />],
          [t('deliveries.duration'), delivery.duration_ms !== null && formatMs(delivery.duration_ms)],
        ]}
      />
    </div>
  );
}

function Attempts({ delivery }: { delivery: Detail }) {
  const { t } = useTranslation();
  const { open } = useLogAddress();
  return (
    <div className="panel-section">
      <h3>{t('chains.attempts')}</h3>
      <ol className="timeline" aria-label={t('chains.attempts')}>
        {delivery.chain.map((attempt) => (
          <li key={attempt.id} data-tone={TONES[attempt.status]}>
            <div className="row">
              <button
                type="button"
                className="attempt"
                aria-current={attempt.id === delivery.id}
                onClick={() => open(attempt.id)}
              >
                {t('details.attempt', { attempt: attempt.attempt, limit: LIMITS.attempts })}
              </button>
              <Outcome delivery={attempt} />
              <span className="muted end">
                <Time at={attempt.created_at} />
              </span>
            </div>
            <NextRetry delivery={attempt} />
          </li>
        ))}
      </ol>
    </div>
  );
}

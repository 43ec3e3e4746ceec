import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { Inbox, SearchX } from 'lucide-react';
import { useTranslation } from 'react-i18next';
import { LIMITS } from '../../../src/basics/limits';
import { TEST_EVENT } from '../../../src/catalog/test-event';
import { useCatalog } from '../api/catalog';
import { answerOf, api, H, type Schemas } from '../api/client';
import { LIVE } from '../api/query-client';
import { formatMs } from '../i18n/format';
import { useWebhookPath } from '../shell/session';
import { Button } from '../ui/button';
import { Time } from '../ui/display';
import { SelectField } from '../ui/fields';
import { Empty } from '../ui/states';
import { useWebhook } from '../webhooks/webhook-queries';
import { PAGE_SIZES, STATUS_FILTERS, useLogAddress } from './log-address';
import { type Column, LogTable } from './log-table';
import { NextRetry, Outcome, RetryButton } from './outcome';

export function AllDeliveries() {
  const { t } = useTranslation();
  const path = useWebhookPath(useWebhook().id);
  const { event, status, limit, cursor, filter } = useLogAddress();
  const query = { event, status, limit, cursor };
  const deliveries = useQuery({
    queryKey: ['deliveries', path.id, query],
    queryFn: () => answerOf(api.GET(`${H}/deliveries`, { params: { path, query } })),
    placeholderData: keepPreviousData,
    ...LIVE,
  });
  const columns: Column<Schemas['Delivery']>[] = [
    { title: t('form.status'), className: 'fit', cell: (row) => <Outcome delivery={row} /> },
    {
      title: t('deliveries.event'),
      cell: (row) => (
        <>
          <code>{row.event}</code>
          <NextRetry delivery={row} />
        </>
      ),
    },
    { title: t('deliveries.id'), className: 'minor mono muted', cell: (row) => row.id },
    { title: t('deliveries.attempt'), className: 'extra number', cell: (row) => `${row.attempt}/${LIMITS.attempts}` },
    {
      title: t('deliveries.duration'),
      className: 'minor number',
      cell: (row) => (row.duration_ms === null ? '–' : formatMs(row.duration_ms)),
    },
    { title: t('deliveries.time'), className: 'when', cell: (row) => <Time at={row.created_at} /> },
    {
      title: t('common.actions'),
      className: 'actions',
      cell: (row) => row.status === 'failed' && <RetryButton delivery={row} />,
    },
  ];
  const empty =
    (event ?? status) ? (
      <Empty icon={SearchX} title={t('deliveries.noMatch')}>
        <Button onClick={() => filter({ event: null, status: null })}>{t('common.clearFilters')}</Button>
      </Empty>
    ) : (
      <Empty icon={Inbox} title={t('deliveries.empty')} text={t('deliveries.emptyHint')} />
    );
  return (
    <div className="card">
      <Filters />
      <LogTable query={deliveries} columns={columns} idOf={(row) => row.id} empty={empty} />
    </div>
  );
}

function Filters() {
  const { t } = useTranslation();
  const log = useLogAddress();
  const known = useCatalog().data?.events.map(({ name }) => name) ?? [];
  const events = new Set([...known, ...useWebhook().events, TEST_EVENT, log.event ?? TEST_EVENT]);
  return (
    <div className="filters">
      <SelectField label={t('deliveries.event')} value={log.event ?? ''} onChange={(event) => log.filter({ event })}>
        <option value="">{t('common.all')}</option>
        {[...events].map((name) => (
          <option key={name}>{name}</option>
        ))}
      </SelectField>
      <SelectField label={t('form.status')} value={log.status ?? ''} onChange={(status) => log.filter({ status })}>
        <option value="">{t('common.all')}</option>
        {STATUS_FILTERS.map((status) => (
          <option key={status} value={status}>
            {t(`deliveries.filters.${status}`)}
          </option>
        ))}
      </SelectField>
      <SelectField label={t('deliveries.limit')} value={log.limit} onChange={(limit) => log.filter({ limit })}>
        {PAGE_SIZES.map((size) => (
          <option key={size}>{size}</option>
        ))}
      </SelectField>
    </div>
  );
}

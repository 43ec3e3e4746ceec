import { Tabs } from 'radix-ui';
import { useEffect, useRef, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { BulkRetryProgress } from '../bulk-retry/progress';
import { StartBulkRetry } from '../bulk-retry/start-dialog';
import { Button } from '../ui/button';
import { submitting } from '../ui/fields';
import { AllDeliveries } from './all-deliveries';
import { DeadLetters, Replays } from './chain-tabs';
import { DeliveryPanel } from './delivery-panel';
import { TABS, useLogAddress } from './log-address';

const CONTENT = { all: AllDeliveries, replays: Replays, 'dead-letters': DeadLetters };

export function DeliveriesPage() {
  const { t } = useTranslation();
  const log = useLogAddress();
  const [wanted, setWanted] = useState('');
  const [retrying, setRetrying] = useState(false);

  // When the details close, the keyboard goes on from their row.
  const lastOpen = useRef<string>(undefined);
  useEffect(() => {
    const closed = log.delivery ? undefined : lastOpen.current;
    if (closed) document.querySelector<HTMLElement>(`[data-delivery="${CSS.escape(closed)}"]`)?.focus();
    lastOpen.current = log.delivery;
  }, [log.delivery]);

  return (
    <Tabs.Root className="stack" value={log.tab} onValueChange={(tab) => log.filter({ tab, delivery: null })}>
      <div className="log-heading">
        <Tabs.List className="segments" aria-label={t('deliveries.title')}>
          {TABS.map((tab) => (
            <Tabs.Trigger key={tab} value={tab}>
              {t(`deliveries.tabs.${tab}`)}
            </Tabs.Trigger>
          ))}
        </Tabs.List>
        <form role="search" onSubmit={submitting(() => log.open(wanted.replace(/[\s"',.]/g, '').toLowerCase()))}>
          <input
            type="search"
            aria-label={t('deliveries.find')}
            placeholder={t('deliveries.find')}
            spellCheck={false}
            value={wanted}
            onChange={(event) => setWanted(event.target.value)}
          />
        </form>
        {log.tab === 'all' && <Button onClick={() => setRetrying(true)}>{t('bulk.title')}</Button>}
        {retrying && <StartBulkRetry onClose={() => setRetrying(false)} />}
      </div>
      {log.tab === 'all' && <BulkRetryProgress />}
      <div className={log.delivery ? 'log split' : 'log'}>
        {TABS.map((tab) => {
          const Content = CONTENT[tab];
          return (
            <Tabs.Content key={tab} value={tab} className="stack log-list" tabIndex={-1}>
              <Content />
            </Tabs.Content>
          );
        })}
        {log.delivery && <DeliveryPanel id={log.delivery} />}
      </div>
    </Tabs.Root>
  );
}

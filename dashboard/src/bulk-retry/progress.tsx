import { useMutation, useQuery } from '@tanstack/react-query';
import { X } from 'lucide-react';
import { useState } from 'react';
import { useTranslation } from 'react-i18next';
import { answerOf, api, H } from '../api/client';
import { remembered } from '../shell/remembered';
import { useWebhookPath } from '../shell/session';
import { Button, IconButton } from '../ui/button';
import { Time } from '../ui/display';
import { showProblem } from '../ui/messages';
import { useWebhook } from '../webhooks/webhook-queries';
import { Skipped } from './skipped';

/** The newest "Retry all failed", while it runs and then until the user closes its result. */
export function BulkRetryProgress() {
  const { t } = useTranslation();
  const params = { path: useWebhookPath(useWebhook().id) };
  const seenKey = `seen-run:${params.path.id}` as const;
  const [seen, setSeen] = useState(() => remembered.get(seenKey));
  const run = useQuery({
    queryKey: ['bulk-retry', params.path.id],
    queryFn: () => answerOf(api.GET(`${H}/bulk-retry`, { params })),
    refetchInterval: ({ state }) => isUnderWay(state.data?.run?.status) && 1000,
  }).data?.run;
  const stop = useMutation({
    mutationFn: () => answerOf(api.POST(`${H}/bulk-retry/stop`, { params })),
    onError: showProblem,
  });
  if (!run || run.id === seen) return null;

  const { id, status, succeeded, failed, skipped } = run;
  const done = Object.values(skipped).reduce((sum, count) => sum + count, succeeded + failed);
  const total = Math.max(done, run.total);
  function dismiss() {
    remembered.set(seenKey, id);
    setSeen(id);
  }
  return (
    <section className="card padded stack tight" aria-label={t('bulk.title')}>
      <div className="run-heading">
        <p role="status">
          <strong>{t('bulk.title')}:</strong> {t(`bulk.status.${status}`)}
        </p>
        {isUnderWay(status) ? (
          <Button className="compact" busy={stop.isPending || status === 'stopping'} onClick={() => stop.mutate()}>
            {t('bulk.stop')}
          </Button>
        ) : (
          <IconButton icon={X} label={t('common.close')} onClick={dismiss} />
        )}
      </div>
      <progress value={done} max={total} aria-label={t('bulk.progress', { done, total })} />
      <div>
        <p className="row muted">
          {t('bulk.progress', { done, total })} · {t('health.counts', { succeeded, failed })}
          <span className="end">
            <Time at={run.started_at} />
          </span>
        </p>
        <Skipped skipped={skipped} />
      </div>
    </section>
  );
}

const isUnderWay = (status?: string) => status === 'running' || status === 'stopping';

import { useMutation, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { useTranslation } from 'react-i18next';
import { answerOf, api, H } from '../api/client';
import { fromLocalInput, toLocalInput } from '../i18n/format';
import { useWebhookPath } from '../shell/session';
import { Note, submitting, TextField } from '../ui/fields';
import { FormFooter, Modal } from '../ui/modal';
import { Loaded, Notice } from '../ui/states';
import { useWebhook } from '../webhooks/webhook-queries';
import { Skipped } from './skipped';

const DAY_MS = 86_400_000;

export function StartBulkRetry({ onClose }: { onClose: () => void }) {
  const { t } = useTranslation();
  const path = useWebhookPath(useWebhook().id);
  const [since, setSince] = useState(() => toLocalInput(new Date(Date.now() - DAY_MS)).slice(0, 16));
  const from = fromLocalInput(since) ?? '';
  const count = useQuery({
    queryKey: ['bulk-retry-count', path.id, from],
    queryFn: () => answerOf(api.GET(`${H}/bulk-retry/count`, { params: { path, query: { from } } })),
    enabled: from !== '',
    gcTime: 0,
  });
  const { error, isPending, mutate } = useMutation({
    mutationFn: () => answerOf(api.POST(`${H}/bulk-retry`, { params: { path }, body: { from } })),
    onSuccess: onClose,
  });
  return (
    <Modal title={t('bulk.title')} onClose={onClose}>
      <form onSubmit={submitting(mutate)}>
        <div className="modal-body">
          <TextField type="datetime-local" label={t('bulk.since')} value={since} onChange={setSince} />
          {from && (
            <Loaded query={count}>
              {({ retryable, more, skipped, behind }) => (
                <Notice>
                  <strong>{t(more ? 'bulk.atLeast' : 'bulk.count', { count: retryable })}</strong>
                  <Skipped skipped={skipped} />
                  {behind && <p>{t('common.behind')}</p>}
                </Notice>
              )}
            </Loaded>
          )}
          <Note hint={t('bulk.how')} />
        </div>
        <FormFooter
          action={t('bulk.start')}
          disabled={!count.data?.retryable && !count.data?.more}
          busy={isPending}
          error={error}
          onCancel={onClose}
        />
      </form>
    </Modal>
  );
}

import { useMutation } from '@tanstack/react-query';
import { Trash2 } from 'lucide-react';
import { useState } from 'react';
import { useTranslation } from 'react-i18next';
import { answerOf, api, H, type Schemas } from '../api/client';
import { queryClient } from '../api/query-client';
import { useWebhookPath } from '../shell/session';
import { Button, IconButton } from '../ui/button';
import { showMessage, showProblem } from '../ui/messages';
import { EditWebhook, RotateSecret } from './webhook-dialogs';
import type { Webhook } from './webhook-queries';

interface Props {
  webhook: Webhook;
  onTested?: (delivery: Schemas['DeliveryDetail']) => void;
  onDeleted?: () => void;
}

export function WebhookActions({ webhook, onTested, onDeleted }: Props) {
  const { t } = useTranslation();
  const params = { path: useWebhookPath(webhook.id) };
  const [dialog, setDialog] = useState<'edit' | 'rotate'>();
  const close = () => setDialog(undefined);

  const test = useMutation({
    mutationFn: () => answerOf(api.POST(`${H}/test`, { params })),
    onError: showProblem,
  });
  async function undo() {
    await answerOf(api.POST(`${H}/restore`, { params }));
    await queryClient.invalidateQueries();
  }
  const remove = useMutation({
    mutationFn: () => answerOf(api.DELETE(H, { params })),
    onError: showProblem,
    onSuccess() {
      showMessage({ tone: 'plain', text: t('webhooks.deleted'), detail: webhook.url, undo });
      // Its page is about to close, and reading it again would only find it gone.
      queryClient.removeQueries({ predicate: ({ queryKey }) => queryKey.includes(webhook.id) });
      onDeleted?.();
    },
  });

  return (
    <div className="row">
      <Button busy={test.isPending} onClick={() => test.mutate(undefined, { onSuccess: onTested })}>
        {t('test.action')}
      </Button>
      <Button onClick={() => setDialog('edit')}>{t('webhooks.edit')}</Button>
      <Button onClick={() => setDialog('rotate')}>{t('secret.rotate')}</Button>
      <IconButton icon={Trash2} label={t('webhooks.delete')} busy={remove.isPending} onClick={() => remove.mutate()} />
      {dialog === 'edit' && <EditWebhook webhook={webhook} onClose={close} />}
      {dialog === 'rotate' && <RotateSecret webhook={webhook} onClose={close} />}
    </div>
  );
}

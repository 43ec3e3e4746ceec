import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { useTranslation } from 'react-i18next';
import { answerOf, api, H, W } from '../api/client';
import { useWebhookPath, useWorkspacePath } from '../shell/session';
import { submitting } from '../ui/fields';
import { showMessage } from '../ui/messages';
import { FormFooter, Modal } from '../ui/modal';
import { SecretOnce } from '../ui/secret-once';
import { changesBetween, type Draft, draftOf, EMPTY_DRAFT, settingsOf } from './draft';
import { WebhookForm } from './webhook-form';
import type { Webhook } from './webhook-queries';

interface Props {
  webhook: Webhook;
  onClose: () => void;
}

function SigningSecret(props: { secret: string; onClose: () => void }) {
  const { t } = useTranslation();
  return <SecretOnce label={t('secret.once')} what={t('secret.name')} advice={t('secret.advice')} {...props} />;
}

export function CreateWebhook({ onClose }: Pick<Props, 'onClose'>) {
  const { t } = useTranslation();
  const params = { path: useWorkspacePath() };
  const create = useMutation({
    mutationFn: (draft: Draft) => answerOf(api.POST(`${W}/webhooks`, { params, body: settingsOf(draft) })),
  });
  return (
    <Modal wide title={t('form.newTitle')} locked={create.isPending} onClose={onClose}>
      <ol className="steps">
        <li aria-current={!create.data && 'step'}>{t('form.setUp')}</li>
        <li aria-current={!!create.data && 'step'}>{t('common.done')}</li>
      </ol>
      {create.data ? (
        <SigningSecret secret={create.data.secret} onClose={onClose} />
      ) : (
        <WebhookForm initial={EMPTY_DRAFT} action={t('form.create')} save={create} onCancel={onClose} />
      )}
    </Modal>
  );
}

export function EditWebhook({ webhook, onClose }: Props) {
  const { t } = useTranslation();
  const params = { path: useWebhookPath(webhook.id) };
  const [initial] = useState(() => draftOf(webhook));
  const edit = useMutation({
    mutationFn: (draft: Draft) => answerOf(api.PATCH(H, { params, body: changesBetween(initial, draft) })),
    onSuccess() {
      showMessage({ tone: 'good', text: t('form.saved') });
      onClose();
    },
  });
  return (
    <Modal wide title={t('form.editTitle')} onClose={onClose}>
      <WebhookForm initial={initial} action={t('form.save')} save={edit} onCancel={onClose} />
    </Modal>
  );
}

export function RotateSecret({ webhook, onClose }: Props) {
  const { t } = useTranslation();
  const params = { path: useWebhookPath(webhook.id) };
  const { data, error, isPending, mutate } = useMutation({
    mutationFn: () => answerOf(api.POST(`${H}/rotate-secret`, { params })),
  });
  return (
    <Modal title={t(data ? 'secret.rotated' : 'secret.confirmTitle')} locked={isPending} onClose={onClose}>
      {data ? (
        <SigningSecret secret={data.secret} onClose={onClose} />
      ) : (
        <form onSubmit={submitting(mutate)}>
          <div className="modal-body">
            <p className="mono clamp">{webhook.url}</p>
            <p className="muted">{t('secret.confirmText')}</p>
          </div>
          <FormFooter danger action={t('secret.confirm')} busy={isPending} error={error} onCancel={onClose} />
        </form>
      )}
    </Modal>
  );
}

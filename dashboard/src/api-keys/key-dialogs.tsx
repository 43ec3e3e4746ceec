import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { useTranslation } from 'react-i18next';
import { answerOf, api, type Schemas, W } from '../api/client';
import { useWorkspacePath } from '../shell/session';
import { submitting, TextField } from '../ui/fields';
import { FormFooter, Modal } from '../ui/modal';
import { SecretOnce } from '../ui/secret-once';

export function CreateKey({ onClose }: { onClose: () => void }) {
  const { t } = useTranslation();
  const params = { path: useWorkspacePath() };
  const [name, setName] = useState('');
  const { data, error, isPending, mutate } = useMutation({
    mutationFn: () => answerOf(api.POST(`${W}/api-keys`, { params, body: { name } })),
  });
  return (
    <Modal title={t('keys.newTitle')} locked={isPending} onClose={onClose}>
      {data ? (
        <SecretOnce
          label={t('keys.once')}
          what={t('keys.one')}
          advice={t('keys.advice')}
          secret={data.token}
          onClose={onClose}
        />
      ) : (
        <form onSubmit={submitting(mutate)}>
          <div className="modal-body">
            <TextField
              label={t('keys.name')}
              hint={t('keys.nameHint')}
              maxLength={100}
              value={name}
              onChange={setName}
            />
          </div>
          <FormFooter
            action={t('keys.create')}
            disabled={!name.trim()}
            busy={isPending}
            error={error}
            onCancel={onClose}
          />
        </form>
      )}
    </Modal>
  );
}

export function RevokeKey({ apiKey, onClose }: { apiKey: Schemas['Token']; onClose: () => void }) {
  const { t } = useTranslation();
  const path = { ...useWorkspacePath(), id: apiKey.id };
  const { error, isPending, mutate } = useMutation({
    mutationFn: () => answerOf(api.DELETE(`${W}/api-keys/{id}`, { params: { path } })),
    onSuccess: onClose,
  });
  return (
    <Modal title={t('keys.revokeTitle')} onClose={onClose}>
      <form onSubmit={submitting(mutate)}>
        <p className="modal-body">{t('keys.revokeText', { name: apiKey.name })}</p>
        <FormFooter danger action={t('keys.revoke')} busy={isPending} error={error} onCancel={onClose} />
      </form>
    </Modal>
  );
}

import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { useTranslation } from 'react-i18next';
import { answerOf, api, H, hasStatus } from '../api/client';
import { problemText } from '../api/problems';
import { readDelivery } from '../deliveries/read-delivery';
import { useWebhookPath } from '../shell/session';
import { Button } from '../ui/button';
import { Field, submitting, TextField } from '../ui/fields';
import { Notice } from '../ui/states';
import { useWebhook } from '../webhooks/webhook-queries';

const EMPTY = { delivery_id: '', timestamp: '', signature: '', body: '' };

const withPlainLineEnds = (text: string) => text.replace(/\r\n?/g, '\n');

/** Text areas and clipboards change line ends. Where nothing else differs, those of the delivery are put back. */
async function withSentLineEnds(path: { workspace: string; id: string }, { delivery_id, body }: typeof EMPTY) {
  if (!body.includes('\n') || !delivery_id.trim()) return body;
  try {
    const sent = (await readDelivery(path, delivery_id.trim())).request.body;
    return sent !== null && withPlainLineEnds(sent) === withPlainLineEnds(body) ? sent : body;
  } catch (error) {
    if (hasStatus(error, 404)) return body;
    throw error;
  }
}

export function SignatureCheck({ initial = EMPTY }: { initial?: typeof EMPTY }) {
  const { t } = useTranslation();
  const path = useWebhookPath(useWebhook().id);
  const [signed, setSigned] = useState(initial);
  const { data, error, isPending, mutate, reset } = useMutation({
    async mutationFn() {
      const body = { ...signed, body: await withSentLineEnds(path, signed) };
      return answerOf(api.POST(`${H}/verify-signature`, { params: { path }, body }));
    },
  });
  const bind = (name: keyof typeof EMPTY) => ({
    className: 'mono',
    value: signed[name],
    onChange(value: string) {
      setSigned({ ...signed, [name]: value });
      reset();
    },
  });
  const body = bind('body');
  return (
    <form className="stack" onSubmit={submitting(mutate)}>
      <TextField label={t('deliveries.id')} maxLength={200} {...bind('delivery_id')} />
      <TextField label={t('verification.timestamp')} maxLength={200} inputMode="numeric" {...bind('timestamp')} />
      <TextField label={t('verification.signature')} maxLength={400} placeholder="sha256=…" {...bind('signature')} />
      <Field label={t('verification.body')} hint={t('verification.bodyHint')}>
        {(control) => (
          <textarea
            {...control}
            {...body}
            rows={6}
            spellCheck={false}
            onChange={(e) => body.onChange(e.target.value)}
          />
        )}
      </Field>
      <div>
        <Button type="submit" className="primary" busy={isPending}>
          {t('verification.check')}
        </Button>
      </div>
      {error && <Notice tone="bad">{problemText(error)}</Notice>}
      {data && (
        <Notice tone={data.valid ? 'good' : 'bad'}>
          <strong>{t(data.valid ? 'verification.valid' : 'verification.invalid')}</strong>
          {data.reason && <p>{t(`verification.${data.reason}`)}</p>}
        </Notice>
      )}
    </form>
  );
}

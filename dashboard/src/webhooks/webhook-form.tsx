import type { UseMutationResult } from '@tanstack/react-query';
import type { TFunction } from 'i18next';
import { useEffect, useRef, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { fieldErrors } from '../api/problems';
import { Choice, Note, submitting, TextField } from '../ui/fields';
import { FormFooter } from '../ui/modal';
import { type Draft, type DraftProps, filledHeaders } from './draft';
import { EventPicker } from './event-picker';
import { OptionFields } from './option-fields';

const HIGHEST_RATE = 10_000;

/** What is missing, or could not be put into a request. The service judges the rest. */
function slipsIn(draft: Draft, t: TFunction): DraftProps['errors'] {
  const names = filledHeaders(draft).map(({ name }) => name);
  const twice = names.find((name, at) => names.indexOf(name) < at);
  const rate = draft.rate.trim();
  const soundRate = !rate || (/^\d+$/.test(rate) && Number(rate) >= 1 && Number(rate) <= HIGHEST_RATE);
  return {
    ...(!draft.url.trim() && { url: t('form.urlMissing') }),
    ...(draft.events.length === 0 && { events: t('form.eventsMissing') }),
    ...(twice !== undefined && { headers: t('problems.duplicate_header', { name: twice }) }),
    ...(!soundRate && { rate_limit_per_s: t('options.rateInvalid') }),
  };
}

interface Props {
  initial: Draft;
  action: string;
  save: Pick<UseMutationResult<unknown, Error, Draft>, 'error' | 'isPending'> & { mutate(draft: Draft): void };
  onCancel: () => void;
}

export function WebhookForm({ initial, action, save, onCancel }: Props) {
  const { t } = useTranslation();
  const form = useRef<HTMLFormElement>(null);
  const [draft, setDraft] = useState(initial);
  const [submissions, setSubmissions] = useState(0);
  const change = (changes: Partial<Draft>) => setDraft({ ...draft, ...changes });
  const [slips, refused] = [slipsIn(draft, t), fieldErrors(save.error)];
  const errors = submissions > 0 ? { ...refused, ...slips } : {};

  useEffect(() => {
    form.current?.querySelector('[role=alert]')?.closest('.field')?.querySelector('input')?.focus();
  }, [submissions, save.error]);

  function submit() {
    setSubmissions(submissions + 1);
    if (Object.keys(slips).length === 0) save.mutate(draft);
  }

  return (
    <form ref={form} noValidate onSubmit={submitting(submit)}>
      <div className="modal-body">
        <TextField
          label={t('form.url')}
          hint={t('form.urlHint')}
          error={errors.url}
          inputMode="url"
          autoCapitalize="none"
          placeholder="https://example.com/webhooks"
          value={draft.url}
          onChange={(url) => change({ url })}
        />
        <EventPicker draft={draft} errors={errors} change={change} subscribed={initial.events} />
        <TextField
          label={t('form.description')}
          hint={t('form.descriptionHint')}
          error={errors.description}
          spellCheck
          value={draft.description}
          onChange={(description) => change({ description })}
        />
        <fieldset className="field">
          <legend>{t('form.status')}</legend>
          <div className="row loose">
            {(['active', 'disabled'] as const).map((status) => (
              <Choice
                key={status}
                type="radio"
                name="status"
                label={t(`status.${status}`)}
                checked={draft.status === status}
                onChange={() => change({ status })}
              />
            ))}
          </div>
          {draft.status === 'disabled' && <Note hint={t('form.disabledHint')} />}
        </fieldset>
        <OptionFields draft={draft} errors={errors} change={change} />
      </div>
      <FormFooter
        action={action}
        busy={save.isPending}
        error={Object.keys(refused).length === 0 && save.error}
        onCancel={onCancel}
      />
    </form>
  );
}

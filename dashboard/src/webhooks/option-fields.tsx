import { X } from 'lucide-react';
import { useState } from 'react';
import { useTranslation } from 'react-i18next';
import { LIMITS } from '../../../src/basics/limits';
import { formatSeconds } from '../i18n/format';
import { Button, IconButton } from '../ui/button';
import { Choice, Note, Options, SelectField, TextField } from '../ui/fields';
import type { Draft, DraftProps } from './draft';

const DEFAULT_DELAY_S = 300;
const DELAYS_S = [10, 60, DEFAULT_DELAY_S, 1800, 3600, 6 * 3600, 24 * 3600];

export function OptionFields({ draft, errors, change }: DraftProps) {
  const { t } = useTranslation();
  const [inUse] = useState(draft.delays.length + draft.headers.length > 0 || draft.standard_webhooks || !!draft.rate);
  return (
    <details open={inUse || !!errors.headers || !!errors.rate_limit_per_s || undefined}>
      <summary>{t('options.title')}</summary>
      <div className="stack">
        <RetrySchedule draft={draft} errors={errors} change={change} />
        <Choice
          label={t('options.standard')}
          hint={t('options.standardHint')}
          checked={draft.standard_webhooks}
          onChange={(standard_webhooks) => change({ standard_webhooks })}
        />
        <CustomHeaders draft={draft} errors={errors} change={change} />
        <TextField
          label={t('options.rate')}
          hint={t('options.rateHint')}
          error={errors.rate_limit_per_s}
          className="short"
          inputMode="numeric"
          placeholder={t('options.noLimit')}
          value={draft.rate}
          onChange={(rate) => change({ rate })}
        />
      </div>
    </details>
  );
}

function RetrySchedule({ draft: { delays }, change }: DraftProps) {
  const { t } = useTranslation();
  const [first, second] = delays;
  const labels = Object.fromEntries([...DELAYS_S, ...delays].map((delay) => [delay, formatSeconds(delay)]));
  return (
    <div className="field">
      <Choice
        label={t('options.retry')}
        hint={t('options.retryHint')}
        checked={first !== undefined}
        onChange={(on) => change({ delays: on ? [DEFAULT_DELAY_S] : [] })}
      />
      {first !== undefined && (
        <div className="pair indented">
          <SelectField
            label={t('options.secondAttempt')}
            value={first}
            onChange={(delay) => change({ delays: delays.with(0, Number(delay)) })}
          >
            <Options labels={labels} />
          </SelectField>
          <SelectField
            label={t('options.thirdAttempt')}
            hint={second === undefined ? undefined : t('options.thirdAttemptHint')}
            value={second ?? ''}
            onChange={(delay) => change({ delays: delay ? [first, Number(delay)] : [first] })}
          >
            <option value="">{t('options.byHand')}</option>
            <Options labels={labels} />
          </SelectField>
        </div>
      )}
    </div>
  );
}

function CustomHeaders({ draft: { headers }, errors, change }: DraftProps) {
  const { t } = useTranslation();
  const edit = (at: number, header: Draft['headers'][number]) => change({ headers: headers.with(at, header) });
  const plain = { className: 'mono', autoComplete: 'off', spellCheck: false };
  return (
    <fieldset className="field">
      <legend>{t('options.headers')}</legend>
      {headers.map((header, at) => (
        <div key={at} className="header-row">
          <input
            {...plain}
            aria-label={t('options.headerName')}
            placeholder="Authorization"
            readOnly={header.masked !== undefined}
            value={header.name}
            onChange={(event) => edit(at, { ...header, name: event.target.value })}
          />
          <input
            {...plain}
            aria-label={t('options.headerValue')}
            placeholder={header.masked ?? 'Bearer …'}
            value={header.value}
            onChange={(event) => edit(at, { ...header, value: event.target.value })}
          />
          <IconButton
            icon={X}
            label={t('options.removeHeader')}
            onClick={() => change({ headers: headers.toSpliced(at, 1) })}
          />
        </div>
      ))}
      <Note hint={t('options.headersHint')} error={errors.headers} />
      <div>
        <Button
          disabled={headers.length >= LIMITS.customHeaders}
          onClick={() => change({ headers: [...headers, { name: '', value: '' }] })}
        >
          {t('options.addHeader')}
        </Button>
      </div>
    </fieldset>
  );
}

import { useTranslation } from 'react-i18next';
import type { Schemas } from '../api/client';

const REASONS = ['already_delivered', 'attempts_exhausted', 'attempt_in_progress', 'payload_erased'] as const;

export function Skipped({ skipped }: Pick<Schemas['BulkRetry'], 'skipped'>) {
  const { t } = useTranslation();
  return REASONS.filter((reason) => skipped[reason]).map((reason) => (
    <p key={reason} className="note">
      {t('bulk.skipped', { count: skipped[reason], reason: t(`bulk.reasons.${reason}`) })}
    </p>
  ));
}

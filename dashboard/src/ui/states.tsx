import type { UseQueryResult } from '@tanstack/react-query';
import { CircleAlert, CircleCheck, Info, type LucideIcon, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { hasStatus } from '../api/client';
import { problemText } from '../api/problems';
import { Button } from './button';

export const TONE_ICONS = { good: CircleCheck, bad: CircleAlert, warn: TriangleAlert, plain: Info };

export type Tone = keyof typeof TONE_ICONS;

export function Notice({ tone = 'plain', children }: { tone?: Tone; children: ReactNode }) {
  const Icon = TONE_ICONS[tone];
  return (
    <div className="notice" data-tone={tone} role={tone === 'bad' ? 'alert' : 'status'}>
      <Icon />
      <div>{children}</div>
    </div>
  );
}

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  text?: string;
  children?: ReactNode;
}

export function Empty({ icon: Icon, title, text, children }: EmptyProps) {
  return (
    <div className="empty">
      <Icon className="emblem" />
      <h2>{title}</h2>
      {text && <p className="muted">{text}</p>}
      {children}
    </div>
  );
}

interface LoadedProps<Data> {
  query: Pick<UseQueryResult<Data>, 'data' | 'error'> & { refetch(): unknown };
  /** Shown where the service knows no such thing. */
  missing?: ReactNode;
  children: (data: Data) => ReactNode;
}

/** A query's loading and error states. What has loaded once stays on screen when a later read fails. */
export function Loaded<Data>({ query, missing, children }: LoadedProps<Data>) {
  const { t } = useTranslation();
  if (missing && hasStatus(query.error, 404)) return missing;
  if (query.data !== undefined) {
    return (
      <>
        {query.error && <Notice tone="warn">{`${t('common.stale')} ${problemText(query.error)}`}</Notice>}
        {children(query.data)}
      </>
    );
  }
  if (query.error) {
    return (
      <div role="alert">
        <Empty icon={CircleAlert} title={t('common.loadFailed')} text={problemText(query.error)}>
          <Button onClick={() => query.refetch()}>{t('common.tryAgain')}</Button>
        </Empty>
      </div>
    );
  }
  return (
    <div className="skeleton" role="status" aria-label={t('common.loading')}>
      <span />
      <span />
      <span />
    </div>
  );
}

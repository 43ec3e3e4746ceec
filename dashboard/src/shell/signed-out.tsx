import { LockKeyhole } from 'lucide-react';
import { useTranslation } from 'react-i18next';
import { BASE } from '../api/client';
import { problemText } from '../api/problems';
import { Frame } from './frame';
import { remembered } from './remembered';

export function SignedOut({ workspace, error }: { workspace: string | null; error?: unknown }) {
  const { t } = useTranslation();
  const returnUrl = workspace === null ? null : remembered.get(`return-url:${workspace}`);
  return (
    <Frame>
      <div className="card gate">
        <LockKeyhole className="emblem" />
        <h1>{t('shell.signedOut')}</h1>
        {error !== undefined && <p role="alert">{problemText(error)}</p>}
        <p className="muted">{t('shell.signInHint')}</p>
        {returnUrl && (
          <a className="button primary" href={returnUrl}>
            {t('shell.backTo', { host: new URL(returnUrl).host })}
          </a>
        )}
        <a className="small" href={`${BASE}/audit`}>
          {t('shell.forAuditors')}
        </a>
      </div>
    </Frame>
  );
}

import { Contrast } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { useCatalog } from '../api/catalog';
import { chooseLanguage, language, LANGUAGES } from '../i18n/language';
import { IconButton } from '../ui/button';
import { Options } from '../ui/fields';
import { LastResort } from './last-resort';
import logo from './logo.svg';
import { switchTheme } from './theme';

interface Props {
  context?: string;
  navigation?: ReactNode;
  account?: ReactNode;
  children: ReactNode;
}

/** What every screen has around it. */
export function Frame({ context, navigation, account, children }: Props) {
  const { t } = useTranslation();
  return (
    <>
      <header className="top">
        <div className="top-inner">
          <div className="brand">
            <img src={logo} alt="" width={24} height={24} />
            <strong>{useCatalog().data?.brand}</strong>
            {context && (
              <span className="context truncate" title={context}>
                {context}
              </span>
            )}
          </div>
          {navigation && <nav aria-label={t('shell.navigation')}>{navigation}</nav>}
          <div className="tools">
            <select
              className="quiet"
              aria-label={t('shell.language')}
              value={language()}
              onChange={(event) => chooseLanguage('language', event.target.value)}
            >
              <Options labels={LANGUAGES} />
            </select>
            <IconButton icon={Contrast} label={t('shell.theme')} onClick={switchTheme} />
            {account}
          </div>
        </div>
      </header>
      <main tabIndex={-1}>
        <LastResort>{children}</LastResort>
      </main>
    </>
  );
}

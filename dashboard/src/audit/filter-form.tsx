import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { fromLocalInput, toLocalInput } from '../i18n/format';
import { Button } from '../ui/button';
import { submitting, TextField } from '../ui/fields';
import { useAuditAddress, useAuditor } from './auditor';

type Name = Parameters<ReturnType<typeof useAuditAddress>['get']>[0];

type Bind = (name: Name) => { value: string; onChange: (value: string) => void };

const isTime = (name: string) => name === 'from' || name === 'to' || name === 'at';

/** Fields that begin with the workspace and go into the address when submitted. Times are typed as local ones. */
export function FilterForm({ children }: { children: (bind: Bind) => ReactNode }) {
  const { t } = useTranslation();
  const { get, set } = useAuditAddress();
  const { workspace: limitedTo } = useAuditor();
  const [typed, setTyped] = useState<Partial<Record<Name, string>>>({});

  function applied(name: Name) {
    const value = get(name) ?? '';
    return isTime(name) && fromLocalInput(value) ? toLocalInput(new Date(value)) : value;
  }
  const bind: Bind = (name) => ({
    value: typed[name] ?? applied(name),
    onChange: (value) => setTyped({ ...typed, [name]: value }),
  });
  function apply() {
    const entries = Object.entries(typed);
    set(Object.fromEntries(entries.map(([name, text]) => [name, isTime(name) ? fromLocalInput(text) : text.trim()])));
    setTyped({});
  }

  return (
    <form className="filter-grid" noValidate onSubmit={submitting(apply)}>
      {limitedTo === null && <TextField label={t('audit.workspace')} {...bind('workspace')} />}
      {children(bind)}
      <Button type="submit" className="primary">
        {t('audit.show')}
      </Button>
    </form>
  );
}

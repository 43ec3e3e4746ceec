import { useMutation } from '@tanstack/react-query';
import { LogOut, ScrollText } from 'lucide-react';
import { Tabs } from 'radix-ui';
import { useState } from 'react';
import { useTranslation } from 'react-i18next';
import { BrowserRouter } from 'react-router';
import { answerOf, api, BASE, hasStatus } from '../api/client';
import { problemText } from '../api/problems';
import { queryClient } from '../api/query-client';
import { Frame } from '../shell/frame';
import { Button, IconButton } from '../ui/button';
import { PageHeading } from '../ui/display';
import { submitting, TextField } from '../ui/fields';
import { type Auditor, AuditorContext, useAuditAddress } from './auditor';
import { ChainDialog } from './chain-dialog';
import { PastWorkspace } from './past-workspace';
import { Timeline } from './timeline';

export function AuditApp() {
  const { t } = useTranslation();
  const [auditor, setAuditor] = useState<Auditor>();
  function signOut() {
    setAuditor(undefined);
    queryClient.removeQueries({ queryKey: ['audit'] });
  }
  return (
    <Frame
      context={auditor?.workspace ?? t('audit.title')}
      account={auditor && <IconButton icon={LogOut} label={t('shell.signOut')} onClick={signOut} />}
    >
      {auditor ? (
        <AuditorContext value={auditor}>
          <BrowserRouter basename={BASE} useTransitions={false}>
            <AuditPage />
          </BrowserRouter>
        </AuditorContext>
      ) : (
        <TokenForm onAdmitted={setAuditor} />
      )}
    </Frame>
  );
}

function TokenForm({ onAdmitted }: { onAdmitted: (auditor: Auditor) => void }) {
  const { t } = useTranslation();
  const [token, setToken] = useState('');
  const { error, isPending, mutate } = useMutation({
    async mutationFn() {
      // The encoding leaves a token as it is, and lets any other text be refused like a wrong one.
      const bare = token
        .trim()
        .replace(/^bearer\s+/i, '')
        .replace(/[^!-~]+/g, encodeURIComponent);
      const headers = { authorization: `Bearer ${bare}` };
      return { headers, ...(await answerOf(api.GET('/v1/audit/access', { headers }))) };
    },
    onSuccess: onAdmitted,
  });
  const refusal = hasStatus(error, 401) ? t('audit.unknownToken') : hasStatus(error, 403) && t('audit.otherScope');
  return (
    <form className="card gate" onSubmit={submitting(mutate)}>
      <title>{t('audit.title')}</title>
      <ScrollText className="emblem" />
      <h1>{t('audit.title')}</h1>
      <p className="muted">{t('audit.intro')}</p>
      <TextField
        type="password"
        label={t('audit.token')}
        hint={t('audit.tokenHint')}
        error={error ? refusal || problemText(error) : undefined}
        value={token}
        onChange={setToken}
      />
      <Button type="submit" className="primary" busy={isPending}>
        {t('audit.signIn')}
      </Button>
    </form>
  );
}

function AuditPage() {
  const { t } = useTranslation();
  const { get, set } = useAuditAddress();
  const chain = get('chain');
  return (
    <>
      <PageHeading title={t('audit.title')} text={t('audit.intro')} />
      <Tabs.Root
        className="stack"
        value={get('view') === 'past' ? 'past' : 'timeline'}
        onValueChange={(view) => set({ view })}
      >
        <Tabs.List className="segments" aria-label={t('audit.title')}>
          <Tabs.Trigger value="timeline">{t('audit.timeline')}</Tabs.Trigger>
          <Tabs.Trigger value="past">{t('audit.past')}</Tabs.Trigger>
        </Tabs.List>
        <Tabs.Content value="timeline" tabIndex={-1}>
          <Timeline />
        </Tabs.Content>
        <Tabs.Content value="past" className="stack" tabIndex={-1}>
          <PastWorkspace />
        </Tabs.Content>
      </Tabs.Root>
      {chain && <ChainDialog id={chain} onClose={() => set({ chain: null })} />}
    </>
  );
}

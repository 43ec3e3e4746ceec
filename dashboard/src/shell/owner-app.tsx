import { useMutation, useQuery } from '@tanstack/react-query';
import { ArrowUpRight, LogOut } from 'lucide-react';
import { useTranslation } from 'react-i18next';
import { BrowserRouter, Link, Navigate, NavLink, Route, Routes, useMatch } from 'react-router';
import { ApiKeysPage } from '../api-keys/api-keys-page';
import { answerOf, api, hasStatus, W } from '../api/client';
import { DeliveriesPage } from '../deliveries/deliveries-page';
import { IconButton } from '../ui/button';
import { Messages, showProblem } from '../ui/messages';
import { Loaded } from '../ui/states';
import { VerificationPage } from '../verification/verification-page';
import { HistoryPage } from '../webhooks/history-page';
import { WebhookPage } from '../webhooks/webhook-page';
import { WebhooksPage } from '../webhooks/webhooks-page';
import { Frame } from './frame';
import { SessionContext, useSession } from './session';
import { SignedOut } from './signed-out';

export function OwnerApp({ workspace, basename }: { workspace: string; basename: string }) {
  const session = useQuery({
    queryKey: ['session'],
    queryFn: () => answerOf(api.GET(`${W}/session`, { params: { path: { workspace } } })),
  });
  if (hasStatus(session.error, 401) || hasStatus(session.error, 422)) return <SignedOut workspace={workspace} />;
  if (!session.data) {
    return (
      <Frame context={workspace}>
        <Loaded query={session}>{() => null}</Loaded>
      </Frame>
    );
  }
  return (
    <SessionContext value={session.data}>
      <BrowserRouter basename={basename} useTransitions={false}>
        <Frame context={workspace} navigation={<Navigation />} account={<Account />}>
          <Routes>
            <Route index element={<WebhooksPage />} />
            <Route path="webhooks/:id" element={<WebhookPage />}>
              <Route index element={<Navigate to="deliveries" replace />} />
              <Route path="deliveries" element={<DeliveriesPage />} />
              <Route path="verification" element={<VerificationPage />} />
              <Route path="history" element={<HistoryPage />} />
            </Route>
            <Route path="api-keys" element={<ApiKeysPage />} />
            <Route path="*" element={<Navigate to="/" replace />} />
          </Routes>
          <Messages />
        </Frame>
      </BrowserRouter>
    </SessionContext>
  );
}

function Navigation() {
  const { t } = useTranslation();
  return (
    <>
      <Link to="/" aria-current={useMatch('api-keys') ? undefined : 'page'}>
        {t('webhooks.title')}
      </Link>
      <NavLink to="/api-keys">{t('keys.title')}</NavLink>
    </>
  );
}

function Account() {
  const { t } = useTranslation();
  const { workspace, user_id, return_url } = useSession();
  const signOut = useMutation({
    mutationFn: () => answerOf(api.POST(`${W}/sign-out`, { params: { path: { workspace } } })),
    onError: showProblem,
  });
  const back = return_url && t('shell.backTo', { host: new URL(return_url).host });
  return (
    <>
      {back && (
        <a className="button ghost icon" href={return_url} aria-label={back} title={back}>
          <ArrowUpRight />
        </a>
      )}
      <IconButton icon={LogOut} label={t('shell.signOutUser', { user: user_id })} onClick={() => signOut.mutate()} />
    </>
  );
}

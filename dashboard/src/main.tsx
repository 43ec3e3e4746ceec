import { QueryClientProvider } from '@tanstack/react-query';
import { type ReactNode, StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { BASE } from './api/client';
import { queryClient } from './api/query-client';
import { AuditApp } from './audit/audit-app';
import './i18n/language';
import { OwnerApp } from './shell/owner-app';
import { remembered } from './shell/remembered';
import { followSignInLink, showWorkspaceAddress } from './shell/sign-in';
import { SignedOut } from './shell/signed-out';
import { applyTheme } from './shell/theme';
import './styles/index.css';

const path = () => location.pathname.slice(BASE.length).replace(/\/$/, '');

async function chooseScreen(): Promise<ReactNode> {
  if (path() === '/audit') return <AuditApp />;
  const last = remembered.get('workspace');
  if (path() === '/sign-in') {
    const failure = await followSignInLink();
    if (failure) return <SignedOut workspace={last} error={failure} />;
  } else if (path() === '' && last !== null) showWorkspaceAddress(last);

  // Read here and not by the router, which cannot tell an id that holds "%2F" from one that holds "/".
  const segment = /^\/workspaces\/([^/]+)/.exec(path())?.[1];
  if (segment === undefined) return <SignedOut workspace={null} />;
  return <OwnerApp workspace={decodeURIComponent(segment)} basename={`${BASE}/workspaces/${segment}`} />;
}

applyTheme();
// A second link, opened where the first has failed, differs only in its fragment and so loads nothing by itself.
addEventListener('hashchange', () => {
  if (path() === '/sign-in') location.reload();
});

const screen = await chooseScreen().catch(() => <SignedOut workspace={null} />);
createRoot(document.getElementById('root') as HTMLElement).render(
  <StrictMode>
    <QueryClientProvider client={queryClient}>{screen}</QueryClientProvider>
  </StrictMode>,
);

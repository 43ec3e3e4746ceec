import { answerOf, api, BASE } from '../api/client';
import { chooseLanguage } from '../i18n/language';
import { remembered } from './remembered';

export function showWorkspaceAddress(workspace: string): void {
  history.replaceState(null, '', `${BASE}/workspaces/${encodeURIComponent(workspace)}`);
}

/** Exchanges the token in the address for the cookie, and moves to the workspace. Gives the error if that fails. */
export async function followSignInLink(): Promise<unknown> {
  const token = new URLSearchParams(location.hash.slice(1)).get('token') ?? '';
  history.replaceState(null, '', location.pathname);
  try {
    const { workspace, locale, return_url } = await answerOf(api.POST('/v1/sign-in', { body: { token } }));
    remembered.set('workspace', workspace);
    remembered.set(`return-url:${workspace}`, return_url);
    chooseLanguage('host-locale', locale);
    showWorkspaceAddress(workspace);
    return undefined;
  } catch (error) {
    return error;
  }
}

import { OperatorError } from '../basics/operator-error.js';
import { ApiClient, workspacePath } from '../local/api-client.js';
import { credentialsFile, findCredentials } from '../settings/credentials.js';
import { loadSettings } from '../settings/environment.js';
import { localUrl } from '../settings/settings.js';

export interface SignInOptions {
  plan?: string;
  user: string;
  locale?: string;
}

/** Does what a host application would, through the running service's API. */
export async function signIn(workspace: string, { plan, user, locale }: SignInOptions) {
  const settings = loadSettings();
  const [token] = findCredentials(settings).ADMIN_TOKEN ?? [];
  if (token === undefined) {
    throw new OperatorError(`ADMIN_TOKEN is neither set nor in ${credentialsFile(settings)}. Start "serve" first.`);
  }
  const admin = ApiClient.bearer(localUrl(settings.HOST, settings.PORT), token);
  const path = workspacePath(workspace.trim());
  if (plan !== undefined) await admin.fetch('PUT', `${path}/plan`, { plan });
  const link = await admin.json<{ url: string }>('POST', `${path}/sign-in-links`, {
    user_id: user,
    role: 'owner',
    locale,
  });
  console.error('This link works once, within 5 minutes:');
  console.log(link.url);
}

import { randomUUID } from 'node:crypto';
import { bearer, openWorkspace, tokenFor } from '../../support/api.js';
import type { Service } from '../../support/service.js';

/** A workspace with one of everything that a path can name. The URL's receiver is expected to fail. */
export async function furnishedWorkspace(service: Service, url: string) {
  const workspace = await openWorkspace(service, { plan: 'enterprise' });
  const { user, path } = workspace;
  const [webhook, { body: key }, spareToken] = await Promise.all([
    workspace.addWebhook(url),
    user.post(`${path}/api-keys`, { name: 'key' }).expect(201),
    tokenFor(service, 'billing'),
  ]);
  const [delivery] = await workspace.deliver();
  const apiKey = bearer(service.url, key.token);

  return {
    ...workspace,
    webhook,
    apiKey,
    /** By the path segment that comes before the id. */
    ids: {
      workspaces: workspace.id,
      webhooks: webhook.id,
      deliveries: delivery.id,
      events: delivery.event_id,
      'api-keys': key.id,
      tokens: spareToken.id,
      users: 'user-1',
    } as Record<string, string>,
    /** False once a request has ended the webhook, the session, the key or the whole workspace. */
    intact: async () =>
      (await user.get(`${webhook.path}/verification-kit`)).ok && (await apiKey.get(`${path}/plan`)).ok,
  };
}

export type Tenant = Awaited<ReturnType<typeof furnishedWorkspace>>;

export const fillPath = (path: string, ids: Record<string, string>) =>
  path.replace(/([\w-]+)\/{\w+}/g, (_, kind) => `${kind}/${ids[kind] ?? randomUUID()}`);

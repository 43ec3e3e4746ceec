import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { request } from 'undici';
import { type Env, MAIN, Service, type Stack } from '../../test/support/service.js';
import { defer } from './command.js';
import { startStores, type Stores } from './stores.js';
import { EVENT, type Hook, type System, type Workspace } from './system.js';

const SETTLE_MS = 300_000;

type Credential = { authorization: string } | { cookie: string } | Record<string, never>;

/** The built service as a process of its own, on fresh stores. */
export class Harbor implements System {
  token = '';

  private constructor(
    readonly name: Stack,
    readonly service: Service,
    readonly stores: Stores,
  ) {}

  static async start(stack: Stack, settings: Env): Promise<Harbor> {
    if (!existsSync(MAIN)) throw new Error('The service has not been built. Run: npm run build');
    const stores = await startStores(stack);
    const service = await Service.start({ ...stores.env, ...settings });
    defer(() => service.close());
    const harbor = new Harbor(stack, service, stores);
    const { body } = await harbor.call('POST', '/v1/tokens', harbor.admin, { name: 'bench', scope: 'publisher' });
    harbor.token = body.token;
    return harbor;
  }

  get url(): string {
    return this.service.url;
  }

  get pid(): number {
    return this.service.child.pid!;
  }

  processes(): Record<string, number> {
    const servers = Object.entries(this.stores.servers).map(([name, server]) => [name, server.pid]);
    return { service: this.pid, ...Object.fromEntries(servers) };
  }

  /** `options` gives members of a hook's webhook, in place of the usual ones. */
  async register({ id, hooks }: Workspace, options: (hook: Hook) => object = () => ({})): Promise<void> {
    const base = `/v1/workspaces/${id}`;
    await this.call('PUT', `${base}/plan`, this.admin, { plan: 'enterprise' });
    const link = await this.call('POST', `${base}/sign-in-links`, this.admin, { user_id: 'owner', role: 'owner' });
    const { headers } = await this.call('POST', '/v1/sign-in', {}, { token: link.body.token });
    const cookie = String(headers['set-cookie']).split(';')[0]!;
    await Promise.all(
      hooks.map(async (hook) => {
        const webhook = { url: hook.url, events: [EVENT], ...options(hook) };
        const { body } = await this.call('POST', `${base}/webhooks`, { cookie }, webhook);
        hook.secret = body.secret;
        hook.api = { path: `${base}/webhooks/${body.id}`, cookie };
      }),
    );
  }

  /** Reads as the hook's owner. A path that does not start with /v1 lies below the hook's own. */
  async read({ api }: Hook, path: string): Promise<any> {
    const { body } = await this.call('GET', path.startsWith('/v1') ? path : api!.path + path, { cookie: api!.cookie });
    return body;
  }

  async settle(hook: Hook): Promise<void> {
    for (const deadline = performance.now() + SETTLE_MS; performance.now() < deadline; await sleep(5)) {
      const { data, behind } = await this.read(hook, '/deliveries?status=pending&limit=1');
      if (!behind && data.length === 0) return;
    }
    throw new Error(`The views had not caught up ${SETTLE_MS / 1000} s after the last delivery.`);
  }

  unanswered(): number {
    return this.service.output.match(/"http_status":null.*"msg":"delivery failed"/g)?.length ?? 0;
  }

  troubles(): string {
    const counts = new Map<string, number>();
    for (const line of this.service.output.match(/^\{.*\}$/gm) ?? []) {
      const { msg, error } = JSON.parse(line);
      const kind = error ? `${msg} (${error})` : msg;
      counts.set(kind, (counts.get(kind) ?? 0) + 1);
    }
    return `Its log so far: ${[...counts].map(([kind, count]) => `${count} × ${kind}`).join(', ')}`;
  }

  private get admin(): Credential {
    return { authorization: `Bearer ${this.service.adminToken}` };
  }

  private async call(method: string, path: string, credential: Credential, json?: object) {
    const { statusCode, headers, body } = await request(this.url + path, {
      method,
      headers: { ...credential, ...(json && { 'content-type': 'application/json' }) },
      body: json && JSON.stringify(json),
    });
    if (statusCode >= 300) throw new Error(`${method} ${path} answered ${statusCode}: ${await body.text()}`);
    return { headers, body: (await body.json()) as any };
  }
}

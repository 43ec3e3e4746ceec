import { randomUUID } from 'node:crypto';
import supertest from 'supertest';
import { until } from './until.js';

type Target = { url: string; adminToken: string };

/** A caller of the API with one credential. Each method gives a supertest request. A string body is sent as it is. */
export function client(url: string, headers: Record<string, string> = {}) {
  const call = (method: 'get' | 'post' | 'put' | 'patch' | 'delete') => (path: string, body?: string | object) => {
    const request = supertest(url)[method](path).set(headers);
    return body === undefined ? request : request.type('application/json').send(body);
  };
  return {
    headers,
    get: call('get'),
    post: call('post'),
    put: call('put'),
    patch: call('patch'),
    delete: call('delete'),
  };
}

export type Client = ReturnType<typeof client>;

export const bearer = (url: string, token: string) => client(url, { authorization: `Bearer ${token}` });

export const adminOf = ({ url, adminToken }: Target) => bearer(url, adminToken);

export const workspacePath = (id: string) => `/v1/workspaces/${encodeURIComponent(id)}`;

/** A caller with a new token of this scope. */
export async function tokenFor(service: Target, scope: string, workspace?: string) {
  const { body } = await adminOf(service).post('/v1/tokens', { name: scope, scope, workspace }).expect(201);
  return { ...bearer(service.url, body.token), id: body.id as string, token: body.token as string };
}

/** A caller with the cookie of a user who has followed a sign-in link. */
export async function signIn(service: Target, workspace: string, user_id = 'user-1', role = 'owner') {
  const link = await adminOf(service)
    .post(`${workspacePath(workspace)}/sign-in-links`, { user_id, role })
    .expect(201);
  const answer = await client(service.url).post('/v1/sign-in', { token: link.body.token }).expect(200);
  return client(service.url, { cookie: answer.headers['set-cookie'][0].split(';')[0] });
}

/** A new workspace on a plan, with its owner signed in. */
export async function openWorkspace(
  service: Target,
  { id = `ws-${randomUUID()}`, plan = 'pro' as string | null } = {},
) {
  const admin = adminOf(service);
  const path = workspacePath(id);
  const setPlan = (plan: string, rest = {}) => admin.put(`${path}/plan`, { plan, ...rest });
  if (plan) await setPlan(plan).expect(200);
  const user = await signIn(service, id);

  return {
    id,
    path,
    admin,
    user,
    setPlan,

    /** Gives the created webhook, with its `secret` and its API `path`. */
    async addWebhook(url: string, rest = {}) {
      const { body } = await user.post(`${path}/webhooks`, { url, events: ['page.published'], ...rest }).expect(201);
      return { ...body, path: `${path}/webhooks/${body.id}` };
    },

    /** `data` may be JSON text. */
    publish(data: string | object = { page_id: 42 }, event = 'page.published') {
      const text = typeof data === 'string' ? data : JSON.stringify(data);
      return admin.post(`${path}/events`, `{"event":"${event}","data":${text}}`);
    },

    /** An event's deliveries, once none is pending. */
    finished(eventId: string, timeoutMs?: number): Promise<any[]> {
      return until(async () => {
        const { deliveries } = (await admin.get(`${path}/events/${eventId}`).expect(200)).body;
        return deliveries.every((delivery: any) => delivery.status !== 'pending') && deliveries;
      }, timeoutMs);
    },

    /** Publishes, and gives the finished deliveries. */
    async deliver(data?: string | object, event?: string): Promise<any[]> {
      return this.finished((await this.publish(data, event).expect(202)).body.id);
    },
  };
}

export type Workspace = Awaited<ReturnType<typeof openWorkspace>>;

import type { ServerResponse } from 'node:http';
import { openLog, openViewStore } from '../../src/app/stores.js';
import { START, type Stored } from '../../src/log/event-log.js';
import { parseSettings } from '../../src/settings/settings.js';
import { client, openWorkspace, type Workspace } from '../support/api.js';
import type { Receiver } from '../support/receiver.js';
import { findEventStore, findMongo, type Server } from '../support/servers.js';
import type { Env, Service } from '../support/service.js';
import { forThisTest, ownReceiver } from '../support/stacks.js';
import { until } from '../support/until.js';

/** Declares a suite that stops or secures servers, and so needs their programs and not just a URL. */
export function withOwnServers(name: string, suite: () => void): void {
  const possible = process.env.STACK !== 'embedded' && findEventStore() && findMongo();
  (possible ? describe : describe.skip)(`${name} (servers of its own)`, suite);
}

export const ownServer = (server: Server) => (forThisTest({ close: () => server.stop() }), server);

export const siblingOf = async (service: Service, env?: Env) => forThisTest(await service.sibling(env));

/** A workspace with one webhook, which leads to a receiver. */
export async function subscribe(service: Service, options = {}) {
  const [workspace, receiver] = await Promise.all([openWorkspace(service), ownReceiver()]);
  return { workspace, receiver, webhook: await workspace.addWebhook(receiver.url, options) };
}

/** The same caller, at another instance. */
export const at = (service: Service, caller: { headers: Record<string, string> }) =>
  client(service.url, caller.headers);

export const publishAt = (service: Service, workspace: Workspace, data: object = { page_id: 1 }) =>
  at(service, workspace.admin).post(`${workspace.path}/events`, { event: 'page.published', data });

/** Gives the ids of the events. The instances take turns. */
export async function publishMany(services: Service[], workspace: Workspace, count: number): Promise<string[]> {
  const publish = (_: unknown, n: number) => publishAt(services[n % services.length], workspace, { n }).expect(202);
  return (await Promise.all(Array.from({ length: count }, publish))).map(({ body }) => body.id);
}

/** Makes the receiver keep its answers back. The test gives them, or never does. */
export function holdAnswers(receiver: Receiver): ServerResponse[] {
  const held: ServerResponse[] = [];
  receiver.respond((_request, response) => held.push(response));
  return held;
}

export const idsAt = (receiver: Receiver) =>
  receiver.requests.map(({ headers }) => headers['x-linkharbor-delivery-id'] as string);

/** A webhook's delivery log, once the views have caught up and show no pending delivery. */
export const settledList = (service: Service, workspace: Workspace, webhook: { path: string }): Promise<any[]> =>
  until(async () => {
    const { body } = await at(service, workspace.user).get(`${webhook.path}/deliveries?limit=250`).expect(200);
    return !body.behind && body.data.every(({ status }: any) => status !== 'pending') && body.data;
  });

export const readiness = (service: Service, status: string) =>
  until(async () => {
    const answer = await client(service.url).get('/health/ready');
    return answer.body.status === status && answer;
  });

export const logOf = async (env: Env, options = { readOnly: true }) =>
  forThisTest(await openLog(parseSettings(env), options));

export const viewStoreOf = async (env: Env) => forThisTest(await openViewStore(parseSettings(env)));

export async function historyOf(env: Env): Promise<Stored<any>[]> {
  const events: Stored[] = [];
  for await (const batch of (await logOf(env)).replay(START)) events.push(...batch);
  return events;
}

/** How a command ends that refuses to run. */
export const refusal = (reason: string) => ({ code: 1, stderr: expect.stringContaining(reason) });

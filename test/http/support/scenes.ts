import type { ServerResponse } from 'node:http';
import { openWorkspace, type Workspace } from '../../support/api.js';
import { startDnsServer, type DnsServer } from '../../support/dns-server.js';
import { type Handler, type Received, type Receiver, startReceiver } from '../../support/receiver.js';
import type { Service } from '../../support/service.js';
import { ownReceiver } from '../../support/stacks.js';
import { times } from './answers.js';

/** A new workspace with one webhook, and the receiver that it leads to. */
export async function scene(service: Service, handler?: Handler, fields: object = {}) {
  const [workspace, receiver] = await Promise.all([openWorkspace(service), ownReceiver({ handler })]);
  const webhook = await workspace.addWebhook(`${receiver.url}/hook`, fields);
  const { user } = workspace;
  return {
    workspace,
    receiver,
    webhook,
    user,
    sendTest: () => user.post(`${webhook.path}/test`),
    retry: ({ id }: { id: string }) => user.post(`${webhook.path}/deliveries/${id}/retry`),
    detail: async ({ id }: { id: string }) => (await user.get(`${webhook.path}/deliveries/${id}`).expect(200)).body,
  };
}

function forThisSuite<T extends { close(): unknown }>(start: () => Promise<T>): () => T {
  let resource: T;
  beforeAll(async () => void (resource = await start()));
  afterAll(() => resource?.close());
  return () => resource;
}

export const sharedReceiver = (): (() => Receiver) => forThisSuite(() => startReceiver());

export const sharedDns = (): (() => DnsServer) => forThisSuite(startDnsServer);

/** A handler that holds its answers until `release`, and from then on answers at once. */
export function holding(status = 200) {
  let held: ServerResponse[] | undefined = [];
  const handler: Handler = (_request, response) => (held ? held.push(response) : response.writeHead(status).end());
  const release = () => {
    for (const response of held ?? []) response.writeHead(status).end();
    held = undefined;
  };
  return Object.assign(handler, { release });
}

/** Publishes `count` events in one batch, and gives their ids. */
export async function publishMany({ admin, id }: Workspace, count: number): Promise<string[]> {
  const events = times(count, (n) => ({ workspace: id, event: 'page.published', data: { n } }));
  const { body } = await admin.post('/v1/events/batch', { events }).expect(202);
  return body.data.map((item: any) => item.id);
}

/** The finished deliveries of all these events. */
export async function outcomes(workspace: Workspace, eventIds: string[], timeoutMs?: number): Promise<any[]> {
  const deliveries = [];
  for (const id of eventIds) deliveries.push(...(await workspace.finished(id, timeoutMs)));
  return deliveries;
}

/** Each delivery's error code, or `succeeded`. */
export const results = (deliveries: any[]) => deliveries.map(({ error, status }) => error?.code ?? status);

export const bodyOf = ({ body }: Received) => JSON.parse(body.toString());

export const deliveryIdOf = ({ headers }: Received) => headers['x-linkharbor-delivery-id'] as string;

import fc from 'fast-check';
import { CONTROLLERS } from '../../src/app/features.js';
import { ROUTE } from '../../src/http/route.js';
import { adminOf, bearer, type Client, client, openWorkspace, tokenFor } from '../support/api.js';
import { answer } from '../support/receiver.js';
import { onEachStack, sharedService } from '../support/stacks.js';
import { ids, problem, read, rows } from './support/answers.js';
import { fitting, hintsFor } from './support/arbitraries.js';
import { type DescribedApi, describedApi, type Operation } from './support/openapi.js';
import { bodyOf, sharedReceiver } from './support/scenes.js';
import { fillPath, furnishedWorkspace, type Tenant } from './support/tenant.js';

/** Who was promised which route. It is written out here so that a mistake in a declaration cannot hide. */
const PROMISED = new Map(
  Object.entries({
    anyone: ['POST /v1/sign-in', 'GET /health/live', 'GET /health/ready'],
    admin: ['POST /v1/tokens', 'GET /v1/tokens', 'DELETE /v1/tokens/{}', 'DELETE W/events/{}/payload', 'DELETE W'],
    auditor: ['GET /v1/audit/events', 'GET /v1/audit/workspaces/{}'],
    billing: ['PUT W/plan'],
    'billing user workspace': ['GET W/plan'],
    publisher: ['POST W/events', 'POST /v1/events/batch'],
    'publisher user workspace': ['GET W/events/{}'],
    sign_in: ['POST W/sign-in-links', 'DELETE W/users/{}/sessions'],
    user: [
      ...['POST W/api-keys', 'GET W/api-keys', 'DELETE W/api-keys/{}', 'POST W/sign-out', 'POST W/webhooks'],
      ...['PATCH H', 'DELETE H', 'POST H/restore', 'POST H/rotate-secret', 'POST H/test'],
      ...['POST H/deliveries/{}/retry', 'POST H/verify-signature'],
    ],
    'user workspace': [
      ...['GET W/webhooks', 'GET H', 'GET H/deliveries', 'GET H/deliveries/{}', 'GET H/replays'],
      ...['GET H/dead-letters', 'GET H/verification-kit'],
    ],
  }).flatMap(([who, names]) => names.map((name) => [name, who.split(' ')])),
);

const openTo = ({ name, access }: Operation) => PROMISED.get(name) ?? access ?? [];

test('every route declares who may call it', () => {
  const handlers = CONTROLLERS.flatMap(({ name, prototype }) =>
    Object.entries(Object.getOwnPropertyDescriptors(prototype))
      .filter(([key, { value }]) => key !== 'constructor' && value && Reflect.hasMetadata('method', value))
      .map(([key, { value }]) => ({ name: `${name}.${key}`, access: Reflect.getMetadata(ROUTE, value)?.access })),
  );
  expect(handlers.length).toBeGreaterThan(20);
  expect(handlers.filter(({ access }) => !access?.length)).toEqual([]);
});

onEachStack('isolation', (stack) => {
  const service = sharedService(stack);
  const target = sharedReceiver();
  const furnish = () => furnishedWorkspace(service(), target().url);
  let api: DescribedApi;
  let scopes: string[];
  let neighbour: Tenant;

  beforeAll(async () => {
    target().respond(answer(500));
    [api, neighbour] = [await describedApi(service()), await furnish()];
    scopes = api.schemas.Token.properties.scope.enum;
  });

  const call = (caller: Client, { method, path }: Operation, pathIds: Record<string, string>, body?: object) =>
    caller[method](fillPath(path, pathIds), body).buffer();
  const tokensOf = (some: string[], workspace?: string) =>
    Promise.all(some.map(async (scope) => [scope, await tokenFor(service(), scope, workspace)] as [string, Client]));
  const limitable = () => scopes.filter((scope) => scope !== 'metrics');

  test('every promised route exists, no token changes a webhook, and API keys only read', () => {
    const names = api.operations.map(({ name }) => name);
    expect(names).toEqual(expect.arrayContaining([...PROMISED.keys()]));
    for (const { name, method, path, access } of api.operations.filter(({ method }) => method !== 'get')) {
      if (/^\/v1\/workspaces\/.*\/webhooks/.test(path)) expect([name, access]).toEqual([name, ['user']]);
      expect([method, path, access]).not.toEqual([method, path, expect.arrayContaining(['workspace'])]);
    }
  });

  test('every route admits the credentials that it is open to, and no others', async () => {
    const [admin, revoked] = [adminOf(service()), await tokenFor(service(), 'publisher')];
    await admin.delete(`/v1/tokens/${revoked.id}`).expect(204);
    const unlimited = await tokensOf(scopes.filter((scope) => scope !== 'workspace'));
    const strangers = [client(service().url), bearer(service().url, 'f'.repeat(64)), revoked];
    const faults: string[] = [];
    let tenant = await furnish();

    for (const operation of api.operations) {
      const who = openTo(operation);
      const callers: [string, () => Client][] = [
        ...strangers.map((caller): [string, () => Client] => ['stranger', () => caller]),
        ...unlimited.map(([scope, caller]): [string, () => Client] => [scope, () => caller]),
        ['workspace', () => tenant.apiKey],
        ['user', () => tenant.user],
        ['admin', () => admin],
      ];
      for (const [kind, caller] of callers) {
        const asAnyToken = kind === 'admin' && who.some((one) => one !== 'user');
        const expected = who.includes('anyone') || who.includes(kind) || asAnyToken;
        const { status, ok } = await call(caller(), operation, tenant.ids);
        const admitted = status !== 401 && status !== 403;
        if (admitted !== expected || status >= 500) faults.push(`${operation.name} as ${kind}: ${status}`);
        if (ok && operation.method !== 'get' && !(await tenant.intact())) tenant = await furnish();
      }
    }
    expect(faults).toEqual([]);
  }, 180_000);

  test("no credential of one workspace opens any route of another, or shows the other's ids", async () => {
    const tenant = await furnish();
    const [name] = tenant.user.headers.cookie.split('=');
    const intruders: [string, Client][] = [
      ...(await tokensOf(limitable(), neighbour.id)),
      ['API key', neighbour.apiKey],
      ['cookie', neighbour.user],
      ['renamed cookie', client(service().url, { cookie: neighbour.user.headers.cookie.replace(/^[^=]+/, name) })],
    ];
    const faults: string[] = [];

    for (const operation of api.operations) {
      const filterable = 'workspace' in operation.query.properties;
      for (const [kind, caller] of intruders) {
        for (const query of filterable ? [{}, { workspace: tenant.id }] : [{}]) {
          const { status, text = '' } = await call(caller, operation, tenant.ids).query(query);
          const opened = operation.path.includes('{workspace}') && status !== 401 && status !== 403;
          if (opened || text.includes(tenant.ids.webhooks)) faults.push(`${operation.name} with ${kind}: ${status}`);
        }
      }
    }
    expect(faults).toEqual([]);
  }, 180_000);

  test("another workspace's webhook, delivery, event or key is not found under one's own path", async () => {
    const tenant = await furnish();
    const sentBefore = target().requests.length;
    const hints = hintsFor(tenant, target().url);
    const sample = (schema: object) => fc.sample(fitting(schema, api.schemas, hints), { seed: 1, numRuns: 50 });
    const faults: string[] = [];

    for (const operation of api.operations.filter(({ path }) => path.includes('{workspace}'))) {
      const caller = openTo(operation).includes('user') ? tenant.user : tenant.admin;
      const kinds = ['webhooks', 'deliveries', 'events', 'api-keys'].filter((kind) =>
        operation.path.includes(`${kind}/{`),
      );
      const [queries, bodies] = [sample(operation.query), operation.body ? sample(operation.body) : []];
      for (const foreign of [...kinds.map((kind) => [kind]), ...(kinds.length > 1 ? [kinds] : [])]) {
        const mixed = { ...tenant.ids, ...Object.fromEntries(foreign.map((kind) => [kind, neighbour.ids[kind]])) };
        let status = 422;
        // The query and the body are judged before the ids, so it takes valid ones to get that far.
        for (let n = 0; n < queries.length && status === 422; n++) {
          ({ status } = await call(caller, operation, mixed, bodies[n] as object).query(queries[n] as object));
        }
        if (status !== 404) faults.push(`${operation.name} with foreign ${foreign}: ${status}`);
      }
    }
    expect(faults).toEqual([]);
    expect(target().requests).toHaveLength(sentBefore);
    expect(await neighbour.intact()).toBe(true);
  }, 180_000);

  test('workspaces whose ids are alike share nothing', async () => {
    const alike = [
      ...['acme', 'Acme', 'acme-1', 'acme-', 'acme/1', 'acme%2F1', 'acme.1', 'acme 1', 'acme+1', 'acme?1#'],
      ...['$acme', '$$acme', '$all', '__proto__', 'äcme', 'a\u0308cme', '日本', '🎉'.repeat(64)],
    ];
    const furnished = await Promise.all(
      alike.map(async (id, place) => {
        const workspace = await openWorkspace(service(), { id, plan: 'enterprise' });
        await workspace.setPlan('enterprise', { webhook_limit: place + 1 }).expect(200);
        const webhook = await workspace.addWebhook(`${target().url}/alike/${place}`);
        const { body: key } = await workspace.user.post(`${workspace.path}/api-keys`, { name: 'key' }).expect(201);
        const { body: event } = await workspace.publish({ id }).set('idempotency-key', 'same').expect(202);
        return { workspace, webhook, key, deliveries: await workspace.finished(event.id) };
      }),
    );

    for (const [place, { workspace, webhook, key, deliveries }] of furnished.entries()) {
      const { user, path, id } = workspace;
      expect(await read(user, `${path}/plan`)).toMatchObject({ webhook_limit: place + 1, used: 1 });
      expect(ids(await rows(user, `${path}/webhooks`))).toEqual([webhook.id]);
      expect(ids(await rows(user, `${path}/api-keys`))).toEqual([key.id]);
      expect(await rows(user, `${webhook.path}/deliveries`)).toEqual(deliveries);
      const arrived = target().requests.filter((request) => request.path === `/alike/${place}`);
      expect(arrived.map(bodyOf)).toMatchObject([{ data: { id } }]);
      await bearer(service().url, key.token)
        .get(`${furnished.at(place - 1)!.workspace.path}/plan`)
        .expect(problem(403));
    }
  });
});

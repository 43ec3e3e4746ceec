import { adminOf, client, openWorkspace, tokenFor } from '../support/api.js';
import { answer } from '../support/receiver.js';
import { onEachStack, ownReceiver, ownService, sharedService } from '../support/stacks.js';
import { DAY_MS, history, typesOf } from './support.js';

onEachStack('the history', (stack) => {
  const service = sharedService(stack);

  test('says who did what, when and through which request', async () => {
    const [workspace, receiver] = [await openWorkspace(service()), await ownReceiver()];
    const webhook = await workspace.addWebhook(receiver.url);
    const rotation = await workspace.user.post(`${webhook.path}/rotate-secret`).expect(200);
    await workspace.deliver('{"page_id":1}');

    const events = await history(await tokenFor(service(), 'auditor'), { workspace: workspace.id });

    expect(typesOf(events)).toEqual([
      ...['PlanUpgraded', 'SignInLinkIssued', 'SessionStarted', 'WebhookCreated', 'SecretRotated'],
      ...['EventPublished', 'DeliveryAttempted', 'DeliverySucceeded'],
    ]);
    expect(events[4]).toMatchObject({
      workspace: workspace.id,
      actor: { type: 'user', id: 'user-1', token: 'admin' },
      request: rotation.headers['x-request-id'],
      at: expect.stringMatching(/^\d{4}-.*Z$/),
    });
    expect(events[5].data).toMatchObject({ payload_bytes: 13, payload_digest: expect.stringMatching(/^\w{64}$/) });
  });

  test('filters by webhook, type, kind and actor, and pages in both directions', async () => {
    const [workspace, receiver] = [await openWorkspace(service()), await ownReceiver()];
    const [one] = [await workspace.addWebhook(receiver.url), await workspace.addWebhook(receiver.url)];
    await workspace.deliver();
    const list = (query = {}) => history(workspace.admin, { workspace: workspace.id, ...query });
    const all = await list();

    expect(await list({ limit: 2 })).toEqual(all);
    expect(await list({ limit: 3, order: 'newest' })).toEqual(all.toReversed());
    expect(typesOf(await list({ webhook: one.id.toUpperCase() }))).toEqual([
      ...['WebhookCreated', 'EventPublished', 'DeliveryAttempted', 'DeliverySucceeded'],
    ]);
    expect(typesOf(await list({ type: 'planupgraded, EventPublished' }))).toEqual(['PlanUpgraded', 'EventPublished']);
    expect([...(await list({ kind: 'configuration' })), ...(await list({ kind: 'delivery' }))]).toEqual(all);
    expect(await list({ actor: 'user-1' })).toEqual(all.filter(({ actor }) => actor.type === 'user'));
    expect(await list({ actor: 'token:admin' })).toEqual(all.filter(({ actor }) => actor.type === 'token'));
    expect(typesOf(await list({ actor: 'service' }))).toEqual(['DeliverySucceeded', 'DeliverySucceeded']);
  });

  test('can be followed from a saved position', async () => {
    const workspace = await openWorkspace(service());
    const page = async (after: number) =>
      (await workspace.admin.get('/v1/audit/events').query({ workspace: workspace.id, after }).expect(200)).body;
    const { position } = await page(-1);

    expect((await page(position)).data).toEqual([]);
    await workspace.setPlan('agency').expect(200);
    const next = await page(position);

    expect(typesOf(next.data)).toEqual(['PlanUpgraded']);
    expect((await page(next.position)).data).toEqual([]);
  });

  test('shows no secret, payload, response, header value, hash or URL path', async () => {
    const receiver = await ownReceiver({ handler: answer(500, 'hush-response') });
    const workspace = await openWorkspace(service());
    const webhook = await workspace.addWebhook(`${receiver.url}/hush-path?hush=query`, {
      headers: { 'X-Key': 'hush' },
    });
    const link = { user_id: 'u', role: 'admin', return_url: 'https://app.example.com/hush-return' };
    await workspace.admin.post(`${workspace.path}/sign-in-links`, link).expect(201);
    await workspace.user.post(`${workspace.path}/api-keys`, { name: 'key' }).expect(201);
    const [delivery] = await workspace.deliver({ name: 'hush-payload' });

    const events = await history(workspace.admin, { workspace: workspace.id });
    const past = await workspace.admin.get(`/v1/audit/workspaces/${workspace.id}`).expect(200);
    const chain = await workspace.admin.get(`/v1/audit/deliveries/${delivery.id}`).expect(200);

    const text = JSON.stringify([events, past.body, chain.body]);
    expect(text).not.toMatch(/hush|sealed|"hash"/);
    expect(text).not.toContain(webhook.secret);
    expect(events.find(({ type }) => type === 'WebhookCreated').data).toMatchObject({
      url: { origin: receiver.url, digest: expect.any(String) },
      headers: [expect.stringMatching(/^x-key$/i)],
    });
  });

  test('a token that is limited to one workspace sees nothing of another', async () => {
    const [own, other] = [
      await openWorkspace(service(), { id: 'a.b' }),
      await openWorkspace(service(), { id: 'a.b/all' }),
    ];
    await other.addWebhook((await ownReceiver()).url);
    const [delivery] = await other.deliver();
    const auditor = await tokenFor(service(), 'auditor', own.id);

    expect(new Set((await history(auditor)).map((event) => event.workspace))).toEqual(new Set([own.id]));
    expect((await auditor.get('/v1/audit/access').expect(200)).body.workspace).toBe(own.id);
    await auditor.get('/v1/audit/events').query({ workspace: other.id }).expect(403);
    await auditor.get(`/v1/audit/workspaces/${encodeURIComponent(other.id)}`).expect(403);
    await auditor.get(`/v1/audit/deliveries/${delivery.id}`).expect(404);
  });

  test('is closed to all but auditors, and names what is wrong with a filter', async () => {
    const workspace = await openWorkspace(service());
    await client(service().url).get('/v1/audit/events').expect(401);
    await (await tokenFor(service(), 'workspace', workspace.id)).get('/v1/audit/events').expect(403);
    for (const query of ['type=Nope', 'cursor=x', 'from=01/02/2026', 'to=2026-01-01&from=2026-01-02', 'webhook=7']) {
      const { body } = await workspace.admin.get(`/v1/audit/events?${query}`).expect(422);
      expect(body.errors[0].field).toBe(query.split('=')[0]);
    }
  });

  test('explains a chain, with the URL and the secret generation of each attempt', async () => {
    const [workspace, broken, mended] = [
      await openWorkspace(service()),
      await ownReceiver({ handler: answer(503) }),
      await ownReceiver(),
    ];
    const webhook = await workspace.addWebhook(broken.url);
    await workspace.addWebhook(mended.url);
    const [first] = await workspace.deliver();
    await workspace.user.post(`${webhook.path}/rotate-secret`).expect(200);
    await workspace.user.patch(webhook.path, { url: mended.url }).expect(200);
    await workspace.user.post(`${webhook.path}/deliveries/${first.id}/retry`).expect(200);
    await workspace.user.delete(webhook.path);

    const { body } = await workspace.admin.get(`/v1/audit/deliveries/${first.id}`).expect(200);

    expect(body).toMatchObject({ result: 'delivered', attempts: 2, webhook_id: webhook.id });
    expect(body.steps).toMatchObject([
      { type: 'EventPublished' },
      { type: 'DeliveryAttempted', attempt: 1, url: { origin: broken.url }, secret_generation: 1 },
      { type: 'DeliveryFailed', explanation: expect.stringContaining('Attempt 1 failed with 503.') },
      { type: 'RedeliveryRequested', actor: { type: 'user' } },
      { type: 'DeliveryAttempted', attempt: 2, url: { origin: mended.url }, secret_generation: 2 },
      { type: 'DeliverySucceeded' },
    ]);
  });

  test('shows why a webhook received nothing on a given day', async () => {
    const own = await ownService(stack);
    const workspace = await openWorkspace(own);
    const webhook = await workspace.addWebhook((await ownReceiver()).url);
    await workspace.user.post(`${webhook.path}/rotate-secret`).expect(200);
    await own.advanceClock(2 * DAY_MS);
    await workspace.setPlan('free').expect(200);
    await own.advanceClock(2 * DAY_MS);
    await workspace.setPlan('pro').expect(200);
    const events = await history(adminOf(own));
    const timeOf = (type: string) => events.find((event) => event.type === type).at;
    const at = async (time: string) =>
      (await workspace.admin.get(`/v1/audit/workspaces/${workspace.id}`).query({ at: time }).expect(200)).body;
    const day = timeOf('PlanDowngraded').slice(0, 10);

    expect(typesOf(await history(adminOf(own), { from: day, to: day }))).toEqual(['WebhookDisabled', 'PlanDowngraded']);
    expect(typesOf(await history(adminOf(own), { from: timeOf('WebhookEnabled'), order: 'newest' }))).toEqual([
      ...['WebhookEnabled', 'PlanUpgraded'],
    ]);
    expect(await at(day)).toMatchObject({
      plan: 'free',
      webhook_limit: 0,
      webhooks: [{ status: 'disabled', status_reason: { code: 'downgrade', plan: 'free' }, secret_generation: 2 }],
    });
    expect(await at(timeOf('WebhookCreated'))).toMatchObject({
      plan: 'pro',
      webhooks: [{ id: webhook.id, status: 'active', events: ['page.published'], secret_generation: 1 }],
    });
    expect(await at('2020-01-01')).toMatchObject({ revision: null, plan: 'free', webhooks: [] });
  });
});

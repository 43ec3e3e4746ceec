import { openWorkspace, type Workspace } from '../support/api.js';
import { onEachStack, sharedService } from '../support/stacks.js';
import { ids, problem, read, rows, times } from './support/answers.js';
import { sharedReceiver } from './support/scenes.js';

const minutesAgo = (minutes: number) => new Date(Date.now() - minutes * 60_000).toISOString();

onEachStack('plans', (stack) => {
  const service = sharedService(stack);
  const target = sharedReceiver();

  const create = ({ user, path }: Workspace) =>
    user.post(`${path}/webhooks`, { url: target().url, events: ['page.published'] });
  const planOf = ({ user, path }: Workspace) => read(user, `${path}/plan`);
  const statuses = async ({ user, path }: Workspace) =>
    (await rows(user, `${path}/webhooks`)).reverse().map(({ status }) => status);

  /** An Enterprise workspace that is full, with its webhooks oldest first. */
  async function full(count: number) {
    const workspace = await openWorkspace(service(), { plan: null });
    const limitTo = async (webhook_limit: number) =>
      (await workspace.setPlan('enterprise', { webhook_limit }).expect(200)).body;
    await limitTo(count);
    const webhooks = [];
    for (let n = 0; n < count; n++) webhooks.push(await workspace.addWebhook(target().url));
    const set = (webhook: any, status: string) => workspace.user.patch(webhook.path, { status });
    return { workspace, webhooks, limitTo, set };
  }

  test('a workspace starts on Creator Free, where "Webhooks are available from Creator Pro."', async () => {
    const workspace = await openWorkspace(service(), { plan: null });
    expect(await planOf(workspace)).toEqual({ plan: 'free', webhook_limit: 0, used: 0, decided_at: null });
    await create(workspace).expect(problem(403, 'plan_required', 'Webhooks are available from Creator Pro.'));
  });

  test.each([
    [5, 'pro'],
    [25, 'agency'],
    [100, 'enterprise'],
  ])('there are up to %i webhooks in %s, even when more are created at once', async (limit, plan) => {
    const workspace = await openWorkspace(service(), { plan });
    const answers = await Promise.all(times(limit + 3, () => create(workspace)));

    const refused = answers.filter(({ status }) => status !== 201);
    expect(refused).toHaveLength(3);
    refused.forEach(problem(409, 'webhook_limit_reached', String(limit)));
    expect(await planOf(workspace)).toMatchObject({ plan, webhook_limit: limit, used: limit });
  });

  test('only the limit of Enterprise is adjustable, and an unknown plan is refused', async () => {
    const workspace = await openWorkspace(service());
    await workspace.setPlan('pro', { webhook_limit: 6 }).expect(problem(422, 'limit_not_adjustable'));
    await workspace.setPlan('gold').expect(problem(422, 'unknown_plan', 'gold'));
    await workspace.setPlan(' Enterprise', { webhook_limit: 250 }).expect(200);
    expect(await planOf(workspace)).toMatchObject({ plan: 'enterprise', webhook_limit: 250 });
  });

  test('creating counts disabled webhooks but not deleted ones', async () => {
    const { workspace, webhooks, set } = await full(1);
    await set(webhooks[0], 'disabled').expect(200);
    await create(workspace).expect(problem(409, 'webhook_limit_reached'));
    await workspace.user.delete(webhooks[0].path).expect(204);
    await create(workspace).expect(201);
  });

  test('enabling counts the active webhooks', async () => {
    const { webhooks, limitTo, set } = await full(2);
    await limitTo(1);
    await set(webhooks[1], 'active').expect(problem(409, 'webhook_limit_reached'));
    await set(webhooks[0], 'disabled').expect(200);
    await set(webhooks[1], 'active').expect(200);
  });

  test('Undo is never refused for the limit: without room the webhook comes back disabled', async () => {
    const { workspace, webhooks } = await full(1);
    await workspace.user.delete(webhooks[0].path).expect(204);
    await create(workspace).expect(201);
    await workspace.user.post(`${webhooks[0].path}/restore`).expect(200);
    expect(await statuses(workspace)).toEqual(['disabled', 'active']);
  });

  test('on a smaller plan the webhooks above the limit are disabled, in Creator Free all of them, and they are kept', async () => {
    const { workspace, webhooks, set } = await full(7);
    await set(webhooks[0], 'disabled').expect(200);

    await workspace
      .setPlan('pro')
      .expect(200, { outcome: 'applied', plan: 'pro', webhook_limit: 5, disabled: [webhooks[6].id], enabled: [] });
    expect((await workspace.deliver()).map((delivery) => delivery.webhook_id)).toEqual(ids(webhooks.slice(1, 6)));

    expect((await workspace.setPlan('free').expect(200)).body.disabled).toEqual(ids(webhooks.slice(1, 6)));
    expect(await statuses(workspace)).toEqual(Array(7).fill('disabled'));
    await set(webhooks[0], 'active').expect(problem(403, 'plan_required'));
  });

  test("an upgrade re-enables up to the limit: first those that a downgrade disabled, then the user's own, oldest first", async () => {
    const { workspace, webhooks, limitTo, set } = await full(5);
    await set(webhooks[1], 'disabled').expect(200);
    await set(webhooks[0], 'disabled').expect(200);
    await workspace.user.delete(webhooks[2].path).expect(204);
    await workspace.setPlan('free').expect(200);

    expect((await limitTo(1)).enabled).toEqual([webhooks[3].id]);
    expect((await limitTo(3)).enabled).toEqual([webhooks[4].id, webhooks[0].id]);
    expect((await workspace.setPlan('pro').expect(200)).body.enabled).toEqual([webhooks[1].id]);
    expect(await statuses(workspace)).toEqual(Array(4).fill('active'));
  });

  test('a renewal changes no webhook and keeps an adjusted limit, and another plan with the same limit is no upgrade', async () => {
    const { workspace, webhooks, limitTo, set } = await full(1);
    await limitTo(5);
    await set(webhooks[0], 'disabled').expect(200);
    const untouched = { webhook_limit: 5, disabled: [], enabled: [] };

    await workspace.setPlan('enterprise').expect(200, { outcome: 'unchanged', plan: 'enterprise', ...untouched });
    await workspace.setPlan('pro').expect(200, { outcome: 'applied', plan: 'pro', ...untouched });
  });

  test('a dry run only reports, and one without a value is not taken for the real thing', async () => {
    const { workspace, webhooks } = await full(2);
    const { body } = await workspace.setPlan('free').query({ dry_run: 'true' }).expect(200);
    expect(body).toMatchObject({ outcome: 'applied', plan: 'free', disabled: ids(webhooks) });

    for (const query of ['dry_run', 'dry_run=', 'dryrun=true']) await workspace.setPlan('free').query(query);
    expect(await statuses(workspace)).toEqual(['active', 'active']);
  });

  test('billing may repeat and reorder its messages', async () => {
    const workspace = await openWorkspace(service(), { plan: null });
    const [oldest, older, newer, newest] = [40, 30, 20, 10].map(minutesAgo);
    const send = (plan: string, decided_at?: string) => workspace.setPlan(plan, { decided_at });
    const outcome = async (plan: string, at?: string) => (await send(plan, at).expect(200)).body.outcome;

    expect(await outcome('agency', older)).toBe('applied');
    expect(await outcome('agency', older)).toBe('unchanged');
    expect(await outcome('free', oldest)).toBe('stale');
    await send('pro', older).expect(problem(409, 'plan_conflict'));
    expect(await outcome('agency', newest)).toBe('unchanged');
    expect(await outcome('free', newer)).toBe('stale');
    expect(await planOf(workspace)).toMatchObject({ plan: 'agency', decided_at: newest });

    await send('pro', minutesAgo(-7)).expect(problem(422, 'decided_in_future', 'decided_at'));
    expect(await outcome('pro', minutesAgo(-4))).toBe('applied');
    expect(await outcome('free')).toBe('applied');
  });

  test('decided_at may have an offset', async () => {
    const workspace = await openWorkspace(service(), { plan: null });
    await workspace.setPlan('pro', { decided_at: '2025-03-01T12:00:00+05:30' }).expect(200);
    expect((await planOf(workspace)).decided_at).toBe('2025-03-01T06:30:00.000Z');
    expect((await workspace.setPlan('agency', { decided_at: '2025-03-01 02:00:00-05:00' })).body.outcome).toBe(
      'applied',
    );
  });
});

import { openWorkspace, type Workspace } from '../support/api.js';
import { answer } from '../support/receiver.js';
import { onEachStack, ownReceiver, sharedService } from '../support/stacks.js';
import { ids, problem, read, rows, UUID } from './support/answers.js';
import { bodyOf, scene, sharedReceiver } from './support/scenes.js';
import { verifyInNode } from './support/verifiers.js';

onEachStack('webhooks', (stack) => {
  const service = sharedService(stack);
  const target = sharedReceiver();

  describe('creating a webhook', () => {
    let workspace: Workspace;
    beforeAll(async () => void (workspace = await openWorkspace(service(), { plan: 'enterprise' })));
    const create = (fields: object) =>
      workspace.user.post(`${workspace.path}/webhooks`, { url: target().url, events: ['page.published'], ...fields });

    test('takes a target URL and events, and is active with every option off', async () => {
      expect((await create({}).expect(201)).body).toMatchObject({
        id: expect.stringMatching(UUID),
        url: target().url,
        events: ['page.published'],
        description: '',
        status: 'active',
        last_test: null,
        auto_retry: null,
        standard_webhooks: false,
        rate_limit_per_s: null,
      });
    });

    test('gives every webhook its own signing secret of 32 hex characters, visible only now', async () => {
      const [first, second] = [await workspace.addWebhook(target().url), await workspace.addWebhook(target().url)];
      expect(first.secret).toMatch(/^[0-9a-f]{32}$/);
      expect(second.secret).not.toBe(first.secret);

      const { user, path } = workspace;
      const later = [
        await user.post(`${first.path}/test`).expect(200),
        await user.patch(first.path, { description: 'edited' }).expect(200),
        await user.get(`${path}/webhooks`).expect(200),
        ...(await Promise.all(
          ['', '/history', '/deliveries', '/verification-kit'].map((tail) => user.get(first.path + tail).expect(200)),
        )),
      ];
      for (const { text } of later) expect(text).not.toContain(first.secret);
    });

    test.each([
      ['no target URL', { url: undefined }, 'url'],
      ['no event', { events: [] }, 'at least one event'],
      ['an event that does not exist', { events: ['page.publishd'] }, 'page.publishd'],
      ['the test event', { events: ['webhook.test'] }, 'webhook.test'],
      ['a status other than active or disabled', { status: 'paused' }, 'status'],
      ['a secret of its own choice', { secret: '0'.repeat(32) }, 'secret'],
    ])('is refused with %s', (_what, fields, cause) => create(fields).expect(problem(422, undefined, cause)));

    test.each([
      ['letters', 'a'],
      ['accents typed as two code points', 'e\u0301'],
      ['emoji of several code points', '👩‍👩‍👧‍👦'],
    ])('takes a description of up to 255 characters, counting %s as a person does', async (_what, character) => {
      const description = character.repeat(255);
      expect((await create({ description }).expect(201)).body.description).toBe(description);
      await create({ description: description + character }).expect(problem(422, undefined, /description.*255/));
    });

    test('takes events and a status as people type them', async () => {
      const typed = { events: [' Page.Published', 'page.published', 'FORM.SUBMITTED'], status: 'Disabled ' };
      const { body } = await create(typed).expect(201);
      expect(body).toMatchObject({ events: ['page.published', 'form.submitted'], status: 'disabled' });
    });
  });

  test('a webhook receives the events that were chosen, and no others', async () => {
    const { workspace, receiver } = await scene(service());
    await workspace.addWebhook(`${receiver.url}/forms`, { events: ['form.submitted', 'page.deleted'] });

    await workspace.deliver({ values: {} }, 'form.submitted');
    await workspace.deliver({}, 'page.published');

    expect(receiver.requests.map((request) => [request.path, bodyOf(request).event])).toEqual([
      ['/forms', 'form.submitted'],
      ['/hook', 'page.published'],
    ]);
  });

  test('an edit changes only what it names, and holds for the very next event', async () => {
    const { workspace, webhook, receiver, user, detail } = await scene(service(), undefined, { description: 'CRM' });
    const [before] = await workspace.deliver();
    const moved = await ownReceiver();

    const changes = { url: `${moved.url}/new?a=1`, events: ['page.deleted'] };
    expect((await user.patch(webhook.path, changes).expect(200)).body).toMatchObject({
      ...changes,
      description: 'CRM',
    });
    await workspace.deliver({}, 'page.deleted');

    expect(moved.requests).toMatchObject([{ path: '/new?a=1' }]);
    expect(receiver.requests).toHaveLength(1);
    expect((await detail(before)).request.url).toBe(webhook.url);
  });

  test('an edit that is refused changes nothing', async () => {
    const { webhook, user } = await scene(service());
    const before = await read(user, webhook.path);
    await user.patch(webhook.path, { description: 'new', url: 'http://127.0.0.1' }).expect(problem(422));
    expect(await read(user, webhook.path)).toEqual(before);
  });

  test('a disabled webhook receives no deliveries, nor those that it missed once it is active again', async () => {
    const { workspace, webhook, receiver, user } = await scene(service());
    await user.patch(webhook.path, { status: 'disabled' }).expect(200);
    expect((await workspace.publish({ n: 1 }).expect(202)).body.deliveries).toBe(0);

    await user.patch(webhook.path, { status: 'active' }).expect(200);
    await workspace.deliver({ n: 2 });
    expect(receiver.requests.map(bodyOf)).toMatchObject([{ data: { n: 2 } }]);
  });

  test('Test and Retry on a disabled webhook are refused, and say to enable it first', async () => {
    const { workspace, webhook, receiver, user, sendTest, retry, detail } = await scene(service(), answer(500));
    const [failed] = await workspace.deliver();
    await user.patch(webhook.path, { status: 'disabled' }).expect(200);

    await sendTest().expect(problem(409, 'webhook_disabled', /enable it first/i));
    await retry(failed).expect(problem(409, 'webhook_disabled', /enable it first/i));
    expect((await detail(failed)).retryable).toBe(false);
    expect(receiver.requests).toHaveLength(1);
  });

  test('a test result stays until the next test, with the HTTP code, the duration and the start of the response', async () => {
    const { workspace, webhook, receiver, user, sendTest } = await scene(service(), answer(201, 'thank you'));
    const lastTest = async () => (await read(user, webhook.path)).last_test;

    const { body: delivered } = await sendTest().expect(200);
    receiver.respond(answer(503, 'busy'));
    await workspace.deliver();
    expect(await lastTest()).toMatchObject({
      id: delivered.id,
      status: 'succeeded',
      http_status: 201,
      duration_ms: expect.any(Number),
      response_excerpt: 'thank you',
    });

    await sendTest().expect(200);
    expect(await lastTest()).toMatchObject({ status: 'failed', http_status: 503, response_excerpt: 'busy' });

    receiver.respond((_request, response) => response.destroy());
    await sendTest().expect(200);
    const [listed] = await rows(user, `${workspace.path}/webhooks`);
    expect(listed.last_test).toMatchObject({ status: 'failed', http_status: null, response_excerpt: null });
  });

  test('a deleted webhook is gone, and Undo brings it back with its secret and its log', async () => {
    const { workspace, webhook, receiver, user, sendTest } = await scene(service());
    const [earlier] = await workspace.deliver();

    await user.delete(webhook.path).expect(204);
    expect(await rows(user, `${workspace.path}/webhooks`)).toEqual([]);
    await user.get(webhook.path).expect(problem(404, 'not_found'));
    await sendTest().expect(problem(404, 'not_found'));
    expect((await workspace.publish().expect(202)).body.deliveries).toBe(0);

    expect((await user.post(`${webhook.path}/restore`).expect(200)).body.status).toBe('active');
    const [later] = await workspace.deliver();
    expect(await verifyInNode(webhook.secret, receiver.requests[1])).toBe(true);
    expect(ids(await rows(user, `${webhook.path}/deliveries`))).toEqual([later.id, earlier.id]);
  });

  test('webhooks are listed newest first, in pages', async () => {
    const workspace = await openWorkspace(service());
    const created = [];
    for (let n = 0; n < 3; n++) created.unshift(await workspace.addWebhook(target().url));
    expect(ids(await rows(workspace.user, `${workspace.path}/webhooks`, { limit: 2 }))).toEqual(ids(created));
  });
});

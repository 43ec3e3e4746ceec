import { openWorkspace, tokenFor, workspacePath } from '../support/api.js';
import { onEachStack, sharedService } from '../support/stacks.js';
import { problem, read, rows, times, UUID } from './support/answers.js';
import { bodyOf, holding, outcomes, scene } from './support/scenes.js';

onEachStack('publishing', (stack) => {
  const service = sharedService(stack);

  test('the delivery runs in the background: the publisher does not wait for it, and a failure is not its concern', async () => {
    const held = holding(500);
    const { workspace, receiver } = await scene(service(), held, { events: ['form.submitted'] });

    const { body } = await workspace.publish({ values: {} }, 'form.submitted').expect(202);
    expect(body).toEqual({ id: expect.stringMatching(UUID), deliveries: 1 });
    await receiver.waitFor(1);
    expect((await read(workspace.admin, `${workspace.path}/events/${body.id}`)).deliveries).toMatchObject([
      { status: 'pending', http_status: null, error: null },
    ]);

    held.release();
    expect(await workspace.finished(body.id)).toMatchObject([{ status: 'failed', http_status: 500 }]);
  });

  test("each webhook gets a delivery with an id of its own, and the event's record holds no payload", async () => {
    const { workspace, receiver } = await scene(service());
    await workspace.addWebhook(`${receiver.url}/second`);
    const publisher = await tokenFor(service(), 'publisher');

    const { body } = await workspace.publish({ title: 'Launch day' }).expect(202);
    const deliveries = await workspace.finished(body.id);

    expect(body.deliveries).toBe(2);
    expect(new Set(receiver.requests.map((request) => bodyOf(request).id))).toEqual(
      new Set(deliveries.map(({ id }) => id)),
    );
    expect(deliveries[0].id).not.toBe(deliveries[1].id);
    expect((await publisher.get(`${workspace.path}/events/${body.id}`).expect(200)).text).not.toContain('Launch day');
  });

  test('an event that no active webhook subscribes to is not stored, and the answer says why', async () => {
    const { workspace, webhook, user } = await scene(service());
    const publish = async (path: string, event: string) =>
      (await workspace.admin.post(`${path}/events`, { event, data: {} }).expect(202)).body;
    const unsent = (reason: string) => ({ id: null, deliveries: 0, reason });

    expect(await publish(workspacePath('mistyped'), 'page.published')).toEqual(unsent('unknown_workspace'));
    expect(await publish(workspace.path, 'page.deleted')).toEqual(unsent('not_subscribed'));
    await user.patch(webhook.path, { status: 'disabled' }).expect(200);
    expect(await publish(workspace.path, 'page.published')).toEqual(unsent('no_active_webhooks'));
    await user.delete(webhook.path).expect(204);
    expect(await publish(workspace.path, 'page.published')).toEqual(unsent('no_webhooks'));
  });

  test('the five page events take any object, and an unknown event or the test event is refused by name', async () => {
    const events = ['created', 'updated', 'published', 'unpublished', 'deleted'].map((what) => `page.${what}`);
    const { workspace, receiver } = await scene(service(), undefined, { events });

    for (const event of events) await workspace.deliver({ any: ['thing'] }, event);
    await workspace.publish({}, 'page.exploded').expect(problem(422, 'unknown_event_type', 'page.exploded'));
    await workspace.publish({}, 'webhook.test').expect(problem(422, 'unknown_event_type', 'webhook.test'));
    for (const data of ['[]', 'null', '"text"', '1'])
      await workspace.publish(data).expect(problem(422, undefined, 'data'));

    expect(receiver.requests.map((request) => bodyOf(request).event)).toEqual(events);
  });

  test('form.submitted contains the values exactly as submitted, but never an IP address or browser', async () => {
    const { workspace, webhook, receiver, user } = await scene(service(), undefined, { events: ['form.submitted'] });
    const submit = (data: string | object) => workspace.publish(data, 'form.submitted');
    const values = { name: '  Zoë <b> ', ip: 'a field of the form', topics: ['a', 'b'] };
    const data = { form_id: 1, page_id: 2, submission_id: 's-3', submitted_at: '2026-11-01T09:30:12+01:00', values };

    for (const member of ['ip', 'user_agent', '__proto__']) {
      await submit(`{"values":{},"${member}":"x"}`).expect(problem(422, 'invalid_payload', member));
    }
    await submit({ form_id: 1 }).expect(problem(422, 'invalid_payload', 'values'));
    await submit({ values, form_id: { ip: '192.0.2.1' } }).expect(problem(422, 'invalid_payload', 'form_id'));
    await workspace.deliver(data, 'form.submitted');

    expect(receiver.requests.map((request) => bodyOf(request).data)).toEqual([data]);
    expect(await rows(user, `${webhook.path}/deliveries`)).toHaveLength(1);
  });

  describe('an Idempotency-Key', () => {
    const KEY = { 'idempotency-key': 'order-17' };

    test('makes repeats, even simultaneous ones, get the first answer and send nothing', async () => {
      const { workspace, webhook, receiver, user } = await scene(service());
      const answers = await Promise.all(times(10, () => workspace.publish().set(KEY).expect(202)));
      await workspace.finished(answers[0].body.id);
      answers.push(await workspace.publish().set(KEY).expect(202));

      expect(answers.map(({ body }) => body)).toEqual(Array(11).fill({ id: answers[0].body.id, deliveries: 1 }));
      expect(await rows(user, `${webhook.path}/deliveries`)).toHaveLength(1);
      expect(receiver.requests).toHaveLength(1);
    });

    test('gets 409 with other data or another event', async () => {
      const { workspace } = await scene(service());
      await workspace.publish({ n: 1 }).set(KEY).expect(202);
      await workspace.publish({ n: 2 }).set(KEY).expect(problem(409, 'idempotency_conflict'));
      await workspace.publish({ n: 1 }, 'page.deleted').set(KEY).expect(problem(409, 'idempotency_conflict'));
    });

    test('is checked first, so a repeat gets its first answer after the webhook has gone', async () => {
      const { workspace, webhook, user } = await scene(service());
      const first = await workspace.publish().set(KEY).expect(202);
      await user.delete(webhook.path).expect(204);
      await workspace.publish().set(KEY).expect(202, first.body);
    });

    test('belongs to one workspace', async () => {
      const [one, other] = await Promise.all([scene(service()), scene(service())]);
      await one.workspace.publish({ n: 1 }).set(KEY).expect(202);
      await other.workspace.publish({ n: 2 }).set(KEY).expect(202);
      expect((await other.receiver.waitFor(1)).map(bodyOf)).toMatchObject([{ data: { n: 2 } }]);
    });

    test('is not used up by an event that was refused or not stored', async () => {
      const { workspace } = await scene(service());
      await workspace.publish({}, 'page.exploded').set(KEY).expect(422);
      expect((await workspace.publish({}, 'page.deleted').set(KEY).expect(202)).body.id).toBeNull();
      expect((await workspace.publish().set(KEY).expect(202)).body.deliveries).toBe(1);
    });
  });

  describe('a batch', () => {
    test('answers 202 when all are accepted, and shares its keys with single events', async () => {
      const { workspace, receiver } = await scene(service());
      const single = await workspace.publish({ n: 1 }).set('idempotency-key', 'k').expect(202);
      const item = { workspace: workspace.id, event: 'page.published' };
      const events = [
        { ...item, data: { n: 1 }, idempotency_key: 'k' },
        { ...item, data: { n: 2 }, idempotency_key: 'twice' },
        { ...item, data: { n: 2 }, idempotency_key: 'twice' },
      ];

      const { data } = (await workspace.admin.post('/v1/events/batch', { events }).expect(202)).body;
      await outcomes(workspace, [data[0].id, data[1].id]);

      expect(data).toEqual([{ status: 202, ...single.body }, data[1], { status: 202, id: data[1].id, deliveries: 1 }]);
      expect(receiver.requests).toHaveLength(2);
    });

    test('answers 207 with each result in its place when some are refused', async () => {
      const [{ workspace, receiver }, other] = await Promise.all([scene(service()), openWorkspace(service())]);
      const publisher = await tokenFor(service(), 'publisher', workspace.id);
      const good = (n: number) => ({ workspace: workspace.id, event: 'page.published', data: { n, data: [{ n }] } });
      const events = ['junk', good(1), { ...good(2), event: 'nope' }, { ...good(3), workspace: other.id }, [], good(4)];

      const { data } = (await publisher.post('/v1/events/batch', { events }).expect(207)).body;

      expect(data).toMatchObject([
        { status: 422, code: 'invalid_request' },
        { status: 202, deliveries: 1 },
        { status: 422, code: 'unknown_event_type' },
        { status: 403, code: 'forbidden' },
        { status: 422, code: 'invalid_request' },
        { status: 202, deliveries: 1 },
      ]);
      const arrived = (await receiver.waitFor(2)).map((request) => bodyOf(request).data);
      expect(arrived.sort((a, b) => a.n - b.n)).toEqual([good(1).data, good(4).data]);
    });
  });
});

import { answer } from '../support/receiver.js';
import { onEachStack, sharedService } from '../support/stacks.js';
import { ids, problem, read, rows } from './support/answers.js';
import { bodyOf, outcomes, publishMany, scene } from './support/scenes.js';

onEachStack("a webhook's log", (stack) => {
  const service = sharedService(stack);

  describe('with deliveries of every result', () => {
    let sent: Record<string, any>;
    let list: (query: object) => Promise<any[]>;
    let get: (query: string) => any;

    beforeAll(async () => {
      const { workspace, webhook, user, sendTest } = await scene(
        service(),
        (request, response) => {
          const { status = 200 } = bodyOf(request).data;
          return status ? response.writeHead(status).end() : response.destroy();
        },
        { events: ['page.published', 'page.deleted'] },
      );
      const deliver = async (status: number, event?: string) => (await workspace.deliver({ status }, event))[0];
      sent = {
        ok: await deliver(200),
        moved: await deliver(302),
        missing: await deliver(404),
        broken: await deliver(500),
        silent: await deliver(0),
        deletedOk: await deliver(204, 'page.deleted'),
        deletedBroken: await deliver(503, 'page.deleted'),
        test: (await sendTest()).body,
      };
      list = (query) => rows(user, `${webhook.path}/deliveries`, query);
      get = (query) => user.get(`${webhook.path}/deliveries?${query}`);
    });
    const named = (names: string) => ids(names.split(' ').flatMap((name) => sent[name] ?? []));

    test.each([
      [{}, 'test deletedBroken deletedOk silent broken missing moved ok'],
      [{ status: 'success' }, 'test deletedOk ok'],
      [{ status: 'client_error' }, 'missing'],
      [{ status: 'server_error' }, 'deletedBroken broken'],
      [{ status: 'failed' }, 'deletedBroken silent broken missing moved'],
      [{ event: 'page.deleted' }, 'deletedBroken deletedOk'],
      [{ event: 'webhook.test', status: '' }, 'test'],
      [{ event: ' Page.Deleted', status: 'FAILED' }, 'deletedBroken'],
      [{ event: 'form.submitted' }, ''],
    ])('the filter %j lists, newest first: %s', async (filter, expected) =>
      expect(ids(await list({ ...filter, limit: 2 }))).toEqual(named(expected)),
    );

    test('from and to include both ends, and take an offset or a date', async () => {
      const inBerlin = ({ created_at }: any) =>
        new Date(Date.parse(created_at) + 7_200_000).toISOString().replace('Z', '+02:00');
      const [from, to] = [inBerlin(sent.moved), inBerlin(sent.broken)];

      expect(ids(await list({ from, to }))).toEqual(named('broken missing moved'));
      expect(ids((await get(`from=${from}&to=${to}`).expect(200)).body.data)).toEqual(named('broken missing moved'));
      expect(await list({ from: sent.ok.created_at.slice(0, 10), to: sent.test.created_at.slice(0, 10) })).toHaveLength(
        8,
      );
    });

    test.each([
      ['status=broken', 'status'],
      ['state=failed', 'state'],
      ['from=01/02/2026', 'from'],
      ['from=2026-02-30', 'from'],
      ['to=2026-11-01T09:30:12', 'offset'],
      ['cursor=elsewhere', 'cursor'],
      ['limit=0', 'limit'],
    ])('the query %s is refused by name', (query, cause) => get(query).expect(problem(422, undefined, cause)));
  });

  test('a list reflects what has just happened, and a row opens to the request and the response', async () => {
    const { workspace, webhook, receiver, user, detail } = await scene(
      service(),
      answer(418, 'no', { 'x-pot': 'tea' }),
    );
    const [delivery] = await workspace.deliver();

    expect(await read(user, `${webhook.path}/deliveries`)).toEqual({
      data: [delivery],
      next_cursor: null,
      behind: false,
    });
    expect(delivery).toMatchObject({
      webhook_id: webhook.id,
      event: 'page.published',
      status: 'failed',
      http_status: 418,
      error: { code: 'client_error', message: expect.stringContaining('4xx') },
      duration_ms: expect.any(Number),
      attempt: 1,
      redelivery_of: null,
      delivery_root: delivery.id,
    });
    const { host, connection, 'content-length': length, ...headers } = receiver.requests[0].headers;
    expect(await detail(delivery)).toMatchObject({
      ...delivery,
      request: { url: webhook.url, headers, body: receiver.requests[0].body.toString() },
      response: { status: 418, headers: { 'x-pot': 'tea' }, body: 'no' },
    });
  });

  test('pages neither skip nor repeat deliveries of the same instant, while new ones arrive', async () => {
    const { workspace, webhook, user } = await scene(service());
    const deliveries = await outcomes(workspace, await publishMany(workspace, 25));
    const first = await read(user, `${webhook.path}/deliveries?limit=10`);
    await workspace.deliver();
    const rest = await rows(user, `${webhook.path}/deliveries`, { limit: 10, cursor: first.next_cursor });

    expect(first.data).toHaveLength(10);
    expect(ids([...first.data, ...rest]).sort()).toEqual(ids(deliveries).sort());
  });
});

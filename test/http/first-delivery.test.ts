import { openWorkspace } from '../support/api.js';
import { answer } from '../support/receiver.js';
import { onEachStack, ownReceiver, sharedService } from '../support/stacks.js';

onEachStack('the way from an event to a dead letter', (stack) => {
  const service = sharedService(stack);

  test('a published event arrives, and shows in the log with its request and response', async () => {
    const [workspace, receiver] = [await openWorkspace(service()), await ownReceiver()];
    const webhook = await workspace.addWebhook(`${receiver.url}/hook`);

    const [delivery] = await workspace.deliver('{"n": 9007199254740993}');

    expect(delivery).toMatchObject({ status: 'succeeded', http_status: 200, attempt: 1 });
    const [arrived] = receiver.requests;
    expect(arrived.body.toString()).toContain('"data":{"n": 9007199254740993}}');
    const { body: detail } = await workspace.user.get(`${webhook.path}/deliveries/${delivery.id}`).expect(200);
    expect(detail.request.body).toBe(arrived.body.toString());
    expect(arrived.headers).toMatchObject(detail.request.headers);
    expect(detail.response).toMatchObject({ status: 200, body: 'ok' });
    const { body: list } = await workspace.user.get(`${webhook.path}/deliveries`).expect(200);
    expect(list).toEqual({ data: [delivery], next_cursor: null, behind: false });
  });

  test('three failures end under Dead Letters', async () => {
    const [workspace, receiver] = [await openWorkspace(service()), await ownReceiver({ handler: answer(500) })];
    const webhook = await workspace.addWebhook(receiver.url);
    const [first] = await workspace.deliver();
    const retry = () => workspace.user.post(`${webhook.path}/deliveries/${first.id}/retry`);

    expect((await retry().expect(200)).body).toMatchObject({ status: 'failed', attempt: 2 });
    expect((await retry().expect(200)).body).toMatchObject({ status: 'failed', attempt: 3 });
    expect((await retry().expect(409)).body.code).toBe('attempts_exhausted');

    const { body } = await workspace.user.get(`${webhook.path}/dead-letters`).expect(200);
    expect(body.data).toMatchObject([{ delivery_root: first.id, event: 'page.published', attempts: 3 }]);
    expect(receiver.requests).toHaveLength(3);
  });

  test('the API describes itself', async () => {
    const { user } = await openWorkspace(service());
    const { body } = await user.get('/openapi.json').expect(200);
    expect(body.paths['/v1/workspaces/{workspace}/events'].post.operationId).toBe('publishEvent');
    await user.get('/docs').expect(200).expect('content-type', /html/);
    await user.get('/docs/swagger-ui-bundle.js').expect(200);
  });
});

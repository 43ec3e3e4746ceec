import { once } from 'node:events';
import { request } from 'node:http';
import { openWorkspace, workspacePath } from '../support/api.js';
import { answer } from '../support/receiver.js';
import { onEachStack, ownReceiver, sharedService } from '../support/stacks.js';
import { problem, retryLater, times } from './support/answers.js';
import { bodyOf, publishMany, results, scene } from './support/scenes.js';

const KIB = 1024;

/** JSON of exactly this many bytes, most of them in characters of two. */
const dataOf = (bytes: number) => `{"a":"${'é'.repeat(Math.floor((bytes - 8) / 2))}${'x'.repeat(bytes % 2)}"}`;

const nested = (depth: number) => `{"a":${'['.repeat(depth - 1)}${']'.repeat(depth - 1)}}`;

onEachStack('limits', (stack) => {
  const service = sharedService(stack);

  test('a payload has up to 512 KiB, counted in bytes, and the largest can be checked under "Verify signature"', async () => {
    const { workspace, webhook, user, detail } = await scene(service());
    await workspace.publish(dataOf(512 * KIB + 1)).expect(problem(413, 'payload_too_large', '524288'));
    await workspace.publish(dataOf(8000 * KIB)).expect(problem(413, 'payload_too_large', /larger than \d+ bytes/));

    const { id, request } = await detail((await workspace.deliver(dataOf(512 * KIB)))[0]);
    const { 'x-linkharbor-timestamp': timestamp, 'x-linkharbor-signature': signature } = request.headers;
    const fields = { delivery_id: id, timestamp, signature, body: request.body };
    expect((await user.post(`${webhook.path}/verify-signature`, fields).expect(200)).body.valid).toBe(true);
  });

  test.each([
    ['announces', { 'content-length': 2 ** 30 }, '{'],
    ['turns out', { 'transfer-encoding': 'chunked' }, ' '.repeat(1024 * KIB)],
  ])('a body that %s to be too large is refused before it ends', async (_how, framing, start) => {
    const { admin, path } = await openWorkspace(service());
    const headers = { ...admin.headers, 'content-type': 'application/json', ...framing };
    const upload = request(`${service().url}${path}/events`, { method: 'POST', headers });
    upload.write(start);
    const [response] = await once(upload, 'response');
    upload.destroy();
    expect(response.statusCode).toBe(413);
  });

  test('data nests up to 64 levels', async () => {
    const { workspace } = await scene(service());
    expect(results(await workspace.deliver(nested(64)))).toEqual(['succeeded']);
    for (const depth of [65, 200_000])
      await workspace.publish(nested(depth)).expect(problem(422, 'nested_too_deeply', '64'));
  });

  test('a batch has up to 500 events and 16 MiB, and each event the limits of a single one', async () => {
    const { workspace, receiver } = await scene(service());
    const item = (data: string) => `{"workspace":"${workspace.id}","event":"page.published","data":${data}}`;
    const batch = (datas: string[]) => workspace.admin.post('/v1/events/batch', `{"events":[${datas.map(item)}]}`);

    await batch(Array(501).fill('{}')).expect(problem(422, undefined, '500'));
    await batch(Array(33).fill(dataOf(512 * KIB))).expect(problem(413, 'payload_too_large'));
    expect((await batch([dataOf(512 * KIB + 1), nested(65)]).expect(207)).body.data).toMatchObject([
      { status: 413, code: 'payload_too_large' },
      { status: 422, code: 'nested_too_deeply' },
    ]);
    await batch([nested(8_000_000)]).expect(problem(422, 'nested_too_deeply', '64'));
    await publishMany(workspace, 500);
    expect(new Set((await receiver.waitFor(500)).map((request) => bodyOf(request).data.n)).size).toBe(500);
  });

  test('ids have up to 128 characters, keys 255, pages 250 rows, a workspace 1000 webhooks and other bodies 64 KiB', async () => {
    const { workspace, webhook, user } = await scene(service());
    const { admin, path } = workspace;
    const bounded: [number, string, (size: number) => any][] = [
      [128, 'workspace', (size) => admin.get(`${workspacePath('w'.repeat(size))}/plan`)],
      [128, 'user_id', (size) => admin.post(`${path}/sign-in-links`, { user_id: 'u'.repeat(size), role: 'owner' })],
      [255, 'idempotency-key', (size) => workspace.publish().set('idempotency-key', 'k'.repeat(size))],
      [250, 'limit', (limit) => user.get(`${webhook.path}/deliveries`).query({ limit })],
      [1000, 'webhook_limit', (webhook_limit) => workspace.setPlan('enterprise', { webhook_limit })],
    ];
    for (const [limit, field, call] of bounded) {
      expect([field, (await call(limit)).ok]).toEqual([field, true]);
      await call(limit + 1).expect(problem(422, 'invalid_request', new RegExp(`${field}.*${limit}`)));
    }
    await user.patch(webhook.path, '{}'.padEnd(64 * KIB)).expect(200);
    await user.patch(webhook.path, '{}'.padEnd(64 * KIB + 1)).expect(problem(413, 'payload_too_large'));
  });

  describe('that an operator has changed', () => {
    const tuned = sharedService(stack, { MAX_PAYLOAD_BYTES: String(768 * KIB), MANUAL_SENDS_PER_MINUTE: '3' });

    test('the largest payload that can be allowed reaches 100 webhooks', async () => {
      const workspace = await openWorkspace(tuned(), { id: '語'.repeat(128), plan: 'enterprise' });
      const receiver = await ownReceiver({ handler: answer(200, 'x'.repeat(5000), { 'x-long': 'x'.repeat(50_000) }) });
      await Promise.all(times(100, () => workspace.addWebhook(receiver.url)));
      const data = dataOf(768 * KIB);

      expect(results(await workspace.deliver(data))).toEqual(Array(100).fill('succeeded'));
      const end = Buffer.from(`${data}}`);
      expect(receiver.requests.map(({ body }) => body.subarray(-end.length).equals(end))).toEqual(
        Array(100).fill(true),
      );
    });

    test('tests and retries share one rate for each workspace, which does not touch events or other workspaces', async () => {
      const [{ workspace, receiver, sendTest, retry }, other] = [
        await scene(tuned(), answer(500)),
        await scene(tuned()),
      ];
      const { body: failed } = await sendTest().expect(200);
      await retry(failed).expect(200);
      await sendTest().expect(200);

      for (const call of [sendTest, () => retry(failed)])
        await call().expect(problem(429, 'rate_limited')).expect(retryLater);
      expect(receiver.requests).toHaveLength(3);
      expect(results(await workspace.deliver())).toEqual(['server_error']);
      await other.sendTest().expect(200);
    });
  });
});

import { client, openWorkspace } from '../support/api.js';
import { answer } from '../support/receiver.js';
import { onEachStack, sharedService } from '../support/stacks.js';
import { problem, rows } from './support/answers.js';
import { bodyOf, deliveryIdOf, scene } from './support/scenes.js';
import { verifyInNode } from './support/verifiers.js';

const [MINUTE, HOUR] = [60_000, 3_600_000];

onEachStack('as time passes', (stack) => {
  const service = sharedService(stack);

  test('nothing is retried automatically, and a retry four hours later has a new id, created_at, timestamp and signature', async () => {
    const { workspace, webhook, receiver, user, retry } = await scene(
      service(),
      answer(503, '', { 'retry-after': '1' }),
    );
    const [failed] = await workspace.deliver();
    await service().advanceClock(4 * HOUR);
    expect(await rows(user, `${webhook.path}/deliveries`)).toMatchObject([{ id: failed.id, next_retry_at: null }]);
    expect((await retry(failed).expect(200)).body.attempt).toBe(2);

    const [first, second] = receiver.requests;
    const [then, now] = [first, second].map((request) => Date.parse(bodyOf(request).created_at));
    expect(receiver.requests).toHaveLength(2);
    expect(deliveryIdOf(second)).not.toBe(deliveryIdOf(first));
    expect(now - then).toBeGreaterThanOrEqual(4 * HOUR);
    expect(await verifyInNode(webhook.secret, second, now)).toBe(true);
    expect(await verifyInNode(webhook.secret, first, now)).toBe(false);
  });

  test('the signature check only works for deliveries from the last 5 minutes', async () => {
    const { webhook, user, sendTest } = await scene(service());
    const { id, request } = (await sendTest().expect(200)).body;
    const { 'x-linkharbor-timestamp': timestamp, 'x-linkharbor-signature': signature } = request.headers;
    const fields = { delivery_id: id, timestamp, signature, body: request.body };
    const valid = async () => (await user.post(`${webhook.path}/verify-signature`, fields).expect(200)).body.valid;

    await service().advanceClock(4.5 * MINUTE);
    expect(await valid()).toBe(true);
    await service().advanceClock(0.5 * MINUTE + 1000);
    expect(await valid()).toBe(false);
  });

  test('a sign-in link lasts 5 minutes', async () => {
    const { admin, path } = await openWorkspace(service());
    const link = async () => (await admin.post(`${path}/sign-in-links`, { user_id: 'u', role: 'owner' })).body.token;
    const [prompt, late] = [await link(), await link()];
    const follow = (token: string) => client(service().url).post('/v1/sign-in', { token });

    await service().advanceClock(4.5 * MINUTE);
    await follow(prompt).expect(200);
    await service().advanceClock(0.5 * MINUTE);
    await follow(late).expect(problem(401, 'invalid_sign_in_link'));
  });

  test('a cookie lasts 8 hours', async () => {
    const { user, path } = await openWorkspace(service());
    await service().advanceClock(8 * HOUR - MINUTE);
    await user.get(`${path}/webhooks`).expect(200);
    await service().advanceClock(MINUTE);
    await user.get(`${path}/webhooks`).expect(problem(401));
  });

  test('an Idempotency-Key never expires', async () => {
    const { workspace } = await scene(service());
    const first = await workspace.publish().set('idempotency-key', 'k').expect(202);
    await workspace.finished(first.body.id);
    await service().advanceClock(5 * 365 * 24 * HOUR);
    await workspace.publish({ other: true }).set('idempotency-key', 'k').expect(problem(409));
    await workspace.publish().set('idempotency-key', 'k').expect(202, first.body);
  });
});

import { answer } from '../support/receiver.js';
import { forThisTest, onEachStack, onProductionStack, ownService, sharedService } from '../support/stacks.js';
import { until } from '../support/until.js';
import { bodyOf, webhookOn } from './support.js';

const waitS = (delivery: any) => (Date.parse(delivery.next_retry_at) - Date.parse(delivery.created_at)) / 1000;
const after = (...delays_s: number[]) => ({ auto_retry: { delays_s } });

onEachStack('automatic retries', (stack) => {
  const service = sharedService(stack);

  test('are off by default', async () => {
    const { deliver } = await webhookOn(service(), 500);
    expect(await deliver()).toMatchObject([{ status: 'failed', next_retry_at: null }]);
  });

  test('by default come once, after five minutes, and leave the last attempt to a person', async () => {
    const { deliver, detail, retry } = await webhookOn(service(), 500, { auto_retry: {} });
    const [first] = await deliver();
    expect(waitS(first)).toBeGreaterThanOrEqual(300);
    expect(waitS(first)).toBeLessThan(390);

    await service().advanceClock(390_000);
    await until(async () => (await detail(first.id)).chain[1].status === 'failed');
    expect((await detail(first.id)).chain).toMatchObject([
      { next_retry_at: null },
      { next_retry_at: null, redelivery_of: first.id },
    ]);
    expect((await retry(first.id).expect(200)).body.attempt).toBe(3);
  });

  test('keep to the three attempts', async () => {
    const { user, webhook, receiver, deliver, detail } = await webhookOn(service(), 500, after(1, 1));
    const [first] = await deliver();
    await until(async () => (await user.get(`${webhook.path}/dead-letters`)).body.data.length === 1);
    expect((await detail(first.id)).chain.map((one: any) => one.next_retry_at)).toEqual([null, null, null]);
    expect(receiver.requests).toHaveLength(3);
    await user.patch(webhook.path, after(1, 1, 1)).expect(422);
  });

  test('honour Retry-After, which can delay them by up to a day and never hurries them', async () => {
    const { receiver, deliver } = await webhookOn(service(), 500, after(600));
    for (const [header, expectedS] of [
      ['7200', 7200],
      ['1', 600],
      ['soon', 600],
      ['Fri, 01 Jan 2100 00:00:00 GMT', 86_400],
    ] as const) {
      receiver.respond(answer(429, '', { 'Retry-After': header }));
      const [failed] = await deliver();
      expect(waitS(failed)).toBeGreaterThanOrEqual(expectedS);
      expect(waitS(failed)).toBeLessThan(expectedS * 1.2 + 30);
    }
  });

  test('give way to a retry by hand', async () => {
    const { receiver, deliver, detail, retry } = await webhookOn(service(), 500, after(600));
    const [first] = await deliver();
    receiver.respond(answer(200));
    await retry(first.id).expect(200);
    expect((await detail(first.id)).next_retry_at).toBeNull();
  });

  test.each([{ status: 'disabled' }, { auto_retry: null }])(
    'are called off by %j, and use up no attempt',
    async (change) => {
      const { user, webhook, deliver, detail } = await webhookOn(service(), 500, after(100));
      const [first] = await deliver();
      await user.patch(webhook.path, change).expect(200);
      await service().advanceClock(150_000);
      await until(async () => (await detail(first.id)).next_retry_at === null);
      expect((await detail(first.id)).chain).toHaveLength(1);
    },
  );

  test.each(['SIGTERM', 'SIGKILL'] as const)('survive a restart after %s', async (signal) => {
    const own = await ownService(stack);
    const { receiver, deliver } = await webhookOn(own, 500, after(100));
    const [first] = await deliver();
    receiver.respond(answer(200));
    await deliver();
    await own.stop(signal);
    await own.restart();
    await own.advanceClock(150_000);
    expect(bodyOf((await receiver.waitFor(3))[2]).redelivery_of).toBe(first.id);
  });
});

onProductionStack('automatic retries on two instances', () => {
  test('are made once', async () => {
    const first = await ownService('production');
    const second = forThisTest(await first.sibling());
    const { receiver, deliver, detail } = await webhookOn(first, 500, after(100));
    const failed = await deliver(10);
    receiver.respond(answer(200));
    await Promise.all([first.advanceClock(150_000), second.advanceClock(150_000)]);
    for (const { id } of failed) await until(async () => (await detail(id)).chain[1].status === 'succeeded');
    expect(receiver.requests).toHaveLength(20);
  });
});

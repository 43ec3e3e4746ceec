import { answer } from '../support/receiver.js';
import { onEachStack, sharedService } from '../support/stacks.js';
import { problem, rows } from './support/answers.js';
import { bodyOf, holding, results, scene } from './support/scenes.js';

onEachStack('redelivery', (stack) => {
  const service = sharedService(stack);

  test('a redelivery gets a new id, redelivery_of names the delivery chosen and delivery_root the first', async () => {
    const { workspace, receiver, retry } = await scene(service(), answer(500));
    for (const chosen of [0, 1]) {
      const chain = await workspace.deliver({ n: 1 });
      chain.push((await retry(chain[0]).expect(200)).body);
      const { body: third } = await retry(chain[chosen]).expect(200);

      const links = { redelivery_of: chain[chosen].id, delivery_root: chain[0].id };
      expect(third).toMatchObject({ attempt: 3, event_id: chain[0].event_id, ...links });
      expect(new Set([chain[0].id, chain[1].id, third.id]).size).toBe(3);
      expect(Object.entries(bodyOf(receiver.requests.at(-1)!))).toEqual(
        Object.entries({
          id: third.id,
          event: 'page.published',
          created_at: expect.any(String),
          data: { n: 1 },
          ...links,
        }),
      );
    }
  });

  test('after 3 attempts an event is under Dead Letters and cannot be resent, and new events go out as usual', async () => {
    const { workspace, webhook, receiver, user, retry, detail } = await scene(service(), answer(500));
    const deadLetters = () => rows(user, `${webhook.path}/dead-letters`);
    const [first] = await workspace.deliver({ n: 1 });
    const { body: second } = await retry(first).expect(200);
    expect(await deadLetters()).toEqual([]);
    const { body: third } = await retry(second).expect(200);

    expect(await deadLetters()).toMatchObject([{ delivery_root: first.id, event: 'page.published', attempts: 3 }]);
    receiver.respond(answer(200));
    const reason =
      'Not redelivered: this event has already failed 3 times, no more attempts are possible. You will find it under ‘Dead Letters’.';
    for (const delivery of [first, second, third]) {
      await retry(delivery).expect(problem(409, 'attempts_exhausted', reason));
      expect((await detail(delivery)).retryable).toBe(false);
    }
    expect(receiver.requests).toHaveLength(3);
    expect(JSON.parse((await detail(first)).request.body).data).toEqual({ n: 1 });
    expect(results(await workspace.deliver())).toEqual(['succeeded']);
  });

  test('a failed delivery can be resent, but not one that has since succeeded', async () => {
    const { workspace, receiver, retry, detail } = await scene(service(), answer(500));
    const [failed] = await workspace.deliver();
    expect((await detail(failed)).retryable).toBe(true);
    receiver.respond(answer(200));
    const { body: recovered } = await retry(failed).expect(200);
    const [neverFailed] = await workspace.deliver();

    const reason = 'Not redelivered: this event has since been delivered successfully.';
    for (const delivery of [failed, recovered, neverFailed]) {
      await retry(delivery).expect(problem(409, 'already_delivered', reason));
    }
    expect(await detail(failed)).toMatchObject({ status: 'failed', retryable: false });
    expect(receiver.requests).toHaveLength(3);
  });

  test('Replays lists chains of two or more attempts as recovered or still failing, and a late success is no dead letter', async () => {
    const { workspace, webhook, receiver, user, retry } = await scene(service(), answer(500));
    const [[failing], [recovered]] = [await workspace.deliver(), await workspace.deliver(), await workspace.deliver()];
    for (const delivery of [failing, recovered]) await retry(delivery).expect(200);
    receiver.respond(answer(200));
    await retry(recovered).expect(200);

    expect(await rows(user, `${webhook.path}/replays`, { limit: 1 })).toMatchObject([
      { delivery_root: recovered.id, result: 'recovered', attempts: 3 },
      { delivery_root: failing.id, result: 'still_failing', attempts: 2 },
    ]);
    expect(await rows(user, `${webhook.path}/dead-letters`)).toEqual([]);
  });

  test("each webhook has three attempts of its own, and a retry reaches no other webhook's server", async () => {
    const { workspace, webhook, receiver, user, retry } = await scene(service(), answer(500));
    const other = await workspace.addWebhook(`${receiver.url}/other`);
    const deliveries = await workspace.deliver();
    const [mine, theirs] = [webhook, other].map(({ id }) => deliveries.find((one) => one.webhook_id === id));
    await retry(mine).expect(200);
    await retry(mine).expect(200);

    await retry(theirs).expect(problem(404, 'not_found'));
    expect((await user.post(`${other.path}/deliveries/${theirs.id}/retry`).expect(200)).body.attempt).toBe(2);
    expect(receiver.requests.slice(2).map(({ path }) => path)).toEqual(['/hook', '/hook', '/other']);
  });

  test('a failed test is a delivery like any other', async () => {
    const { webhook, user, sendTest, retry } = await scene(service(), answer(404));
    const { body: failed } = await sendTest().expect(200);
    await retry(failed).expect(200);
    await retry(failed).expect(200);
    expect(await rows(user, `${webhook.path}/dead-letters`)).toMatchObject([{ event: 'webhook.test', attempts: 3 }]);
  });

  test('a delivery that is still under way cannot be resent', async () => {
    const { workspace, receiver, retry } = await scene(service(), holding());
    await workspace.publish().expect(202);
    const [request] = await receiver.waitFor(1);
    await retry(bodyOf(request)).expect(problem(409, 'attempt_in_progress'));
  });
});

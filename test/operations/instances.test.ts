import { createHmac } from 'node:crypto';
import { client, openWorkspace, tokenFor } from '../support/api.js';
import { answer } from '../support/receiver.js';
import { onProductionStack, ownReceiver, ownService } from '../support/stacks.js';
import { until } from '../support/until.js';
import {
  at,
  historyOf,
  holdAnswers,
  idsAt,
  publishAt,
  publishMany,
  settledList,
  siblingOf,
  subscribe,
} from './support.js';

/** Such an instance takes a delivery over after three times as long. */
const IMPATIENT = { RESPONSE_TIMEOUT_MS: '1500' };
const PATIENT = { RESPONSE_TIMEOUT_MS: '60000' };

onProductionStack('several instances', () => {
  test('send each delivery once, and each lists what the other has sent', async () => {
    const one = await ownService('production');
    const [other, { workspace, receiver, webhook }] = await Promise.all([siblingOf(one), subscribe(one)]);

    await publishMany([one, other], workspace, 200);

    const list = await settledList(one, workspace, webhook);
    expect(list).toHaveLength(200);
    expect(idsAt(receiver).sort()).toEqual(list.map(({ id }) => id).sort());
    expect(await settledList(other, workspace, webhook)).toEqual(list);
  });

  test('that start over 100 waiting deliveries send each once, and a rebuild sends nothing', async () => {
    const silent = await ownService('production', { SENDING: 'off' });
    const { workspace, receiver, webhook } = await subscribe(silent);
    await publishMany([silent], workspace, 100);
    await silent.stop();
    expect(receiver.requests).toEqual([]);

    const [one, other] = await Promise.all([1, 2].map(() => siblingOf(silent, { SENDING: 'on' })));
    const list = await settledList(one, workspace, webhook);
    expect((await one.cli(['rebuild'])).code).toBe(0);

    expect(await settledList(other, workspace, webhook)).toEqual(list);
    expect(list).toHaveLength(100);
    expect(idsAt(receiver).sort()).toEqual(list.map(({ id }) => id).sort());
  });

  test('take over a delivery that lies behind 15,000 others', async () => {
    const silent = await ownService('production', { SENDING: 'off' });
    await siblingOf(silent, { ...IMPATIENT, SENDING: 'on' });
    const [busy, limited] = await Promise.all([openWorkspace(silent, { plan: 'enterprise' }), ownReceiver()]);
    await Promise.all(Array.from({ length: 50 }, () => busy.addWebhook(limited.url, { rate_limit_per_s: 1 })));
    const { workspace, receiver } = await subscribe(silent);

    await publishMany([silent], busy, 300);
    await publishMany([silent], workspace, 1);

    await until(() => receiver.requests.length === 1, 60_000);
    expect(limited.requests.length).toBeLessThan(5000);
  });

  test('finish the deliveries of one that dies, sent or waiting, and take over its projections', async () => {
    const doomed = await ownService('production', { ...PATIENT, WEBHOOK_CONCURRENCY: '5' });
    const { workspace, receiver, webhook } = await subscribe(doomed);
    const heir = await siblingOf(doomed, IMPATIENT);
    // Only one that is awake can be the projector, so the heir has to step back when it wakes.
    heir.child.kill('SIGSTOP');
    holdAnswers(receiver);
    await publishMany([doomed], workspace, 12);
    const cutOff = [...(await receiver.waitFor(5))];
    await until(async () => !(await workspace.user.get(`${webhook.path}/deliveries`)).body.behind);

    await doomed.stop('SIGKILL');
    receiver.respond(answer(200));
    heir.child.kill('SIGCONT');

    const list = await settledList(heir, workspace, webhook);
    expect(list).toMatchObject(Array(12).fill({ status: 'succeeded', attempt: 1 }));
    expect(receiver.requests).toHaveLength(12 + 5);
    const bodies = receiver.requests.slice(5).map(({ body }) => body.toString());
    expect(bodies).toEqual(expect.arrayContaining(cutOff.map(({ body }) => body.toString())));
  });

  test('are not disturbed by one that wakes up frozen: no fourth attempt, no second result, no view set back', async () => {
    const sleeper = await ownService('production', PATIENT);
    const { workspace, receiver, webhook } = await subscribe(sleeper);
    receiver.respond(answer(500));
    const [first] = await workspace.deliver();
    const retry = () => workspace.user.post(`${webhook.path}/deliveries/${first.id}/retry`);
    await retry().expect(200);
    const held = holdAnswers(receiver);
    const third = retry().then();
    await receiver.waitFor(3);

    sleeper.child.kill('SIGSTOP');
    // It finds a success for its own request when it wakes, and another wish for a retry.
    held[0].end();
    const fourth = retry().then();
    receiver.respond(answer(500));
    const awake = await siblingOf(sleeper, IMPATIENT);
    const list = await settledList(awake, workspace, webhook);
    sleeper.child.kill('SIGCONT');

    expect((await fourth).status).toBe(409);
    await third;
    expect(await settledList(sleeper, workspace, webhook)).toEqual(list);
    await sleeper.stop();
    expect(await settledList(awake, workspace, webhook)).toEqual(list);
    expect(list).toMatchObject([3, 2, 1].map((attempt) => ({ attempt, status: 'failed' })));
    expect(idsAt(receiver).slice(2)).toEqual([list[0].id, list[0].id]);
    const results = (await historyOf(awake.env)).filter(({ type }) => /Succeeded|Failed|DeadLettered/.test(type));
    expect(results.map(({ type }) => type)).toEqual([...Array(3).fill('DeliveryFailed'), 'DeadLettered']);
  });

  test('see at the next request what another has acknowledged', async () => {
    const one = await ownService('production');
    const [other, { workspace, receiver, webhook }] = await Promise.all([siblingOf(one), subscribe(one)]);
    const publisher = await tokenFor(one, 'publisher');
    const publish = () => at(other, publisher).post(`${workspace.path}/events`, { event: 'page.published', data: {} });
    // The other instance is kept busy, so that whatever it caches is as fresh as it can be.
    let busy = true;
    const reading = (async () => {
      while (busy)
        await at(other, publisher)
          .get(`${workspace.path}/events/none`)
          .then(() => at(other, workspace.user).get(webhook.path));
    })();

    try {
      const { secret } = (await workspace.user.post(`${webhook.path}/rotate-secret`).expect(200)).body;
      await publish().expect(202);
      const [{ headers, body }] = await receiver.waitFor(1);
      const signed = `${headers['x-linkharbor-timestamp']}.${headers['x-linkharbor-delivery-id']}.${body}`;
      expect(headers['x-linkharbor-signature']).toBe(
        `sha256=${createHmac('sha256', secret).update(signed).digest('hex')}`,
      );

      await workspace.user.patch(webhook.path, { status: 'disabled' }).expect(200);
      expect((await publishAt(other, workspace).expect(202)).body.deliveries).toBe(0);

      await workspace.admin.delete(`/v1/tokens/${publisher.id}`).expect(204);
      await publish().expect(401);

      await workspace.user.post(`${workspace.path}/sign-out`).expect(204);
      await at(other, workspace.user).get(webhook.path).expect(401);
    } finally {
      busy = false;
      await reading;
    }
  });

  test('let a sign-in link work once among them', async () => {
    const one = await ownService('production');
    const [other, { workspace }] = await Promise.all([siblingOf(one), subscribe(one)]);
    const link = await workspace.admin.post(`${workspace.path}/sign-in-links`, { user_id: 'u', role: 'admin' });

    const answers = await Promise.all(
      Array.from({ length: 10 }, (_, n) =>
        client([one, other][n % 2].url).post('/v1/sign-in', { token: link.body.token }),
      ),
    );

    expect(answers.map(({ status }) => status).sort()).toEqual([200, ...Array(9).fill(401)]);
  });
});

import { verify } from '../../src/receivers/verify.js';
import { answer } from '../support/receiver.js';
import type { Env, Stack } from '../support/service.js';
import { forThisTest, onEachStack, onProductionStack, ownReceiver, ownService } from '../support/stacks.js';
import { until } from '../support/until.js';
import { bodyOf, webhookOn } from './support.js';

const ALERT_SECRET = 'an-alert-secret-of-32-characters';

async function alerting(stack: Stack, env: Env = {}) {
  const host = await ownReceiver();
  const settings = { ALERT_URL: `${host.url}/alerts`, ALERT_SECRET, ALERT_AFTER_FAILURES: '3' };
  const service = await ownService(stack, { ...settings, ...env });
  const rig = await webhookOn(service, 500);
  const alerts = () => host.requests.map((request) => verify<any>({ ...request, secret: ALERT_SECRET }));

  /** The names of all alerts so far. A downgrade's alert goes last, and shows that the feed has been read. */
  async function raised(expected: number) {
    await host.waitFor(expected);
    await rig.workspace.setPlan('free').expect(200);
    await until(() => alerts().some(({ event }) => event === 'webhook.disabled'));
    return [...new Map(alerts().map(({ id, event }) => [id, event])).values()].filter(
      (event) => event !== 'webhook.disabled',
    );
  }
  return { ...rig, host, service, settings, alerts, raised };
}

onEachStack('alerts', (stack) => {
  test('tell of a dead letter, a webhook that keeps failing, its recovery, and a downgrade', async () => {
    const { workspace, webhook, receiver, host, alerts, deliver, retry, raised } = await alerting(stack);
    const [first] = await workspace.deliver({ visitor: 'personal-data' });
    await retry(first.id).expect(200);
    const { body: third } = await retry(first.id).expect(200);
    await host.waitFor(2);
    await deliver(4);
    receiver.respond(answer(200));
    const [good] = await deliver(2);

    expect((await raised(3)).sort()).toEqual(['delivery.dead_lettered', 'webhook.failing', 'webhook.recovered']);
    const about = {
      workspace: workspace.id,
      webhook_id: webhook.id,
      url_origin: receiver.url,
      occurred_at: expect.any(String),
    };
    const data = Object.fromEntries(alerts().map((alert) => [alert.event, alert.data]));
    expect(data).toEqual({
      'delivery.dead_lettered': {
        ...about,
        delivery_id: third.id,
        delivery_root: first.id,
        event_id: first.event_id,
        event: 'page.published',
        attempts: 3,
      },
      'webhook.failing': { ...about, delivery_id: third.id, failures: 3, error: 'server_error', http_status: 500 },
      'webhook.recovered': { ...about, delivery_id: good.id, failing_since: data['webhook.failing'].occurred_at },
      'webhook.disabled': { ...about, reason: 'downgrade', plan: 'free' },
    });
  });

  test('say nothing of scattered failures, or of what an owner disables', async () => {
    const { user, webhook, receiver, deliver, raised } = await alerting(stack);
    receiver.respond((_, response) => response.writeHead(receiver.requests.length % 3 === 0 ? 200 : 500).end());
    await deliver(8);
    for (const status of ['disabled', 'active']) await user.patch(webhook.path, { status }).expect(200);
    expect(await raised(0)).toEqual([]);
  });

  test('are tried three times, and their own failures raise none', async () => {
    const { service, host, deliver } = await alerting(stack);
    host.respond(answer(500));
    await deliver(3);
    for (const attempts of [1, 2, 3]) {
      await until(
        () => service.output.match(/"workspace":"linkharbor:alerts".*"delivery failed"/g)?.length === attempts,
      );
      await service.advanceClock(1_200_000);
    }
    await service.restart();
    const { workspace } = await webhookOn(service);
    await workspace.setPlan('free').expect(200);
    const events = (await host.waitFor(4)).map((request) => bodyOf(request).event);
    expect(events).toEqual([...Array(3).fill('webhook.failing'), 'webhook.disabled']);
  });

  test('count failures and know of an outage across restarts and crashes', async () => {
    const { service, receiver, host, deliver, raised, user, webhook } = await alerting(stack);
    await deliver(2);
    await user.get(`${webhook.path}/deliveries`).expect(200);
    await service.restart();
    await deliver();
    await host.waitFor(1);
    await service.stop('SIGKILL');
    await service.restart();
    await deliver(3);
    receiver.respond(answer(200));
    await deliver();
    expect(await raised(2)).toEqual(['webhook.failing', 'webhook.recovered']);
  });

  test('are not lost when the service is killed the moment that it has answered', async () => {
    const { service, workspace, host, alerts } = await alerting(stack, { RESPONSE_TIMEOUT_MS: '2000' });
    await workspace.setPlan('free').expect(200);
    await service.stop('SIGKILL');
    await service.restart();
    await host.waitFor(1);
    expect(alerts()[0].event).toBe('webhook.disabled');
  });

  test('say nothing of what happened while ALERT_URL was unset, before its first use or later', async () => {
    const { service, settings, deliver, retry, raised } = await alerting(stack, { ALERT_URL: '' });
    for (const ALERT_URL of [settings.ALERT_URL, '', settings.ALERT_URL]) {
      if (ALERT_URL) {
        const [{ id }] = await deliver();
        await retry(id).expect(200);
        await retry(id).expect(200);
      }
      await service.restart({ ALERT_URL });
    }
    expect(await raised(0)).toEqual([]);
  });

  test('reach a private ALERT_URL, which stays closed to webhooks', async () => {
    const { service, user, workspace, settings, deliver, alerts, host } = await alerting(stack);
    await service.restart({ ALLOWED_PRIVATE_NETWORKS: '' });
    const { body } = await user
      .post(`${workspace.path}/webhooks`, { url: settings.ALERT_URL, events: ['page.published'] })
      .expect(422);
    expect(body.code).toBe('url_private_address');
    await deliver(3);
    await host.waitFor(1);
    expect(alerts()).toMatchObject([{ event: 'webhook.failing', data: { error: 'blocked_address' } }]);
  });
});

onProductionStack('alerts from two instances', () => {
  test('go out once', async () => {
    const { service, receiver, host, deliver, raised } = await alerting('production');
    await deliver();
    forThisTest(await service.sibling());
    await deliver(5);
    await host.waitFor(1);
    receiver.respond(answer(200));
    await deliver(3);
    expect(await raised(2)).toEqual(['webhook.failing', 'webhook.recovered']);
    expect(host.requests).toHaveLength(3);
  });
});

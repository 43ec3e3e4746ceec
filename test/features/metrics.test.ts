import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { adminOf, type Client, client, tokenFor } from '../support/api.js';
import { answer } from '../support/receiver.js';
import { onEachStack, ownService, sharedService } from '../support/stacks.js';
import { until } from '../support/until.js';
import { holding, ROOT, testWith, webhookOn } from './support.js';

const RULES = join(ROOT, 'examples/prometheus-rules.yml');

async function scrape(caller: Client): Promise<Record<string, number>> {
  const { text } = await caller
    .get('/metrics')
    .expect(200)
    .expect('content-type', /^text\/plain.*version=0\.0\.4/);
  return Object.fromEntries(
    [...text.matchAll(/^linkharbor_(\S+) (\S+)$/gm)].map(([, name, value]) => [name, Number(value)]),
  );
}

onEachStack('metrics', (stack) => {
  const service = sharedService(stack);

  test('are for a metrics token and the admin alone', async () => {
    await client(service().url).get('/metrics').expect(401);
    await (await tokenFor(service(), 'publisher')).get('/metrics').expect(403);
    expect(await scrape(await tokenFor(service(), 'metrics'))).toMatchObject({ log_up: 1, views_up: 1 });
  });

  test('count events and results, and name no workspace, webhook or address', async () => {
    const { workspace, webhook, receiver, deliver } = await webhookOn(service(), 200, { auto_retry: {} });
    await deliver(2);
    receiver.respond(answer(404));
    await deliver();

    await until(async () => {
      expect(await scrape(workspace.admin)).toMatchObject({
        'events_accepted_total{event="page.published"}': 3,
        'deliveries_total{result="success"}': 2,
        'deliveries_total{result="client_error"}': 1,
        'deliveries_total{result="tls_expired"}': 0,
        delivery_latency_seconds_count: 3,
        response_duration_seconds_count: 3,
        scheduled_retries: 1,
        backlog_deliveries: 0,
        backlog_age_seconds: 0,
        projection_lag_seconds: 0,
      });
      return true;
    });
    const { text } = await workspace.admin.get('/metrics');
    for (const name of [workspace.id, webhook.id, '127.0.0.1']) expect(text).not.toContain(name);
  });

  test('show a backlog with its age, and count the wait into the latency', async () => {
    const own = await ownService(stack, { WEBHOOK_CONCURRENCY: '1' });
    const { workspace, receiver } = await webhookOn(own);
    const gate = holding();
    receiver.respond(gate.handler);
    for (let n = 0; n < 3; n++) await workspace.publish().expect(202);
    await until(async () => (await scrape(workspace.admin)).backlog_deliveries === 3);
    await own.advanceClock(100_000);
    expect((await scrape(workspace.admin)).backlog_age_seconds).toBeGreaterThanOrEqual(100);

    gate.release(200);
    await until(async () => (await scrape(workspace.admin)).delivery_latency_seconds_count === 3);
    const metrics = await scrape(workspace.admin);
    expect(metrics.delivery_latency_seconds_sum).toBeGreaterThanOrEqual(300);
    expect(metrics.response_duration_seconds_sum).toBeLessThan(100);
  });

  test('include all that the example rules ask for', async () => {
    const served = Object.keys(await scrape(adminOf(service()))).map((series) => series.split('{')[0]);
    const used = [...readFileSync(RULES, 'utf8').matchAll(/linkharbor_(\w+)/g)].map(([, name]) => name);
    expect(used).not.toEqual([]);
    expect(served).toEqual(expect.arrayContaining(used));
  });
});

testWith('promtool')('promtool accepts the example rules', () => {
  expect(execFileSync('promtool', ['check', 'rules', RULES], { encoding: 'utf8' })).toContain('SUCCESS');
});

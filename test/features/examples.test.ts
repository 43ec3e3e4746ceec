import { spawn } from 'node:child_process';
import { createHmac } from 'node:crypto';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { client, tokenFor } from '../support/api.js';
import type { Env } from '../support/service.js';
import { forThisTest, onEachStack, ownService } from '../support/stacks.js';
import { until } from '../support/until.js';
import { bodyOf, ownDirectory, ROOT, webhookOn } from './support.js';

async function runExample(name: string, env: Env, ...args: string[]) {
  const child = spawn(process.execPath, [join(ROOT, 'examples', name), ...args], { env });
  const example = forThisTest({ output: '', close: () => child.kill('SIGKILL') });
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (example.output += text));
  await until(() => example.output);
  return example;
}

onEachStack('the examples', (stack) => {
  test('the outbox publishes each row once, through an outage, and sets a bad one aside', async () => {
    const service = await ownService(stack);
    const { workspace, receiver, deliver } = await webhookOn(service);
    const { token } = await tokenFor(service, 'publisher');
    const file = join(ownDirectory(), 'app.db');
    const relay = await runExample('outbox.js', { WEBHOOKS_URL: service.url, PUBLISHER_TOKEN: token }, file);
    const db = forThisTest(new Database(file));
    const insert = db.prepare('INSERT INTO outbox (key, workspace, event, data) VALUES (?, ?, ?, ?)');
    const waiting = db.prepare('SELECT count(*) FROM outbox WHERE refused IS NULL').pluck();

    await service.stop();
    insert.run('first', workspace.id, 'page.published', '{"n":9007199254740993}');
    insert.run('second', workspace.id, 'page.misspelt', '{}');
    await until(() => relay.output.includes('ECONNREFUSED'));
    await service.restart();
    await until(() => waiting.get() === 0);
    expect((await receiver.waitFor(1))[0].body.toString()).toContain('"data":{"n":9007199254740993}');
    expect(db.prepare('SELECT refused FROM outbox').pluck().all()).toEqual([expect.stringContaining('page.misspelt')]);

    // As if the relay had crashed between publishing the row and deleting it.
    insert.run('first', workspace.id, 'page.published', '{"n":9007199254740993}');
    await until(() => waiting.get() === 0);
    await deliver();
    expect(receiver.requests.map((request) => bodyOf(request).data.n > 0)).toEqual([true, false]);
  });

  test("the billing provider's messages set the plan, in whatever order and however often they come", async () => {
    const service = await ownService(stack);
    const { workspace, user, webhook } = await webhookOn(service);
    const { token } = await tokenFor(service, 'billing');
    const env = { WEBHOOKS_URL: service.url, BILLING_TOKEN: token, PROVIDER_SECRET: 'provider-secret', PORT: '0' };
    const [url] = /http:\/\/[\d.:]+/.exec((await runExample('billing.js', env)).output)!;
    const now = Math.floor(Date.now() / 1000);
    const send = (second: number, status: string, lookup_key: string, secret = env.PROVIDER_SECRET) => {
      const object = { status, metadata: { workspace: workspace.id }, items: { data: [{ price: { lookup_key } }] } };
      const body = JSON.stringify({ type: 'customer.subscription.updated', created: now + second, data: { object } });
      const signature = createHmac('sha256', secret).update(`${now}.${body}`).digest('hex');
      return client(url, { 'stripe-signature': `t=${now},v1=${signature}` }).post('/billing', body);
    };

    expect((await send(2, 'canceled', 'pro_monthly').expect(200)).body).toMatchObject({
      plan: 'free',
      disabled: [webhook.id],
    });
    expect((await send(1, 'active', 'pro_monthly').expect(200)).body).toMatchObject({ outcome: 'stale', plan: 'free' });
    expect((await send(3, 'active', 'agency_monthly').expect(200)).body.enabled).toEqual([webhook.id]);
    expect((await send(3, 'active', 'agency_monthly').expect(200)).body.outcome).toBe('unchanged');
    await send(4, 'active', 'unheard_of').expect(422);
    await send(4, 'canceled', 'pro_monthly', 'a-guess').expect(401);
    expect((await user.get(`${workspace.path}/plan`).expect(200)).body.plan).toBe('agency');
  });
});

// Turns a billing provider's subscription webhooks into plan changes. The messages are shaped like Stripe's.
//   WEBHOOKS_URL=http://127.0.0.1:3000 BILLING_TOKEN=... PROVIDER_SECRET=... node examples/billing.js
import { createHmac, timingSafeEqual } from 'node:crypto';
import express from 'express';

const { WEBHOOKS_URL, BILLING_TOKEN, PROVIDER_SECRET, PORT = 4000 } = process.env;
if (!WEBHOOKS_URL || !BILLING_TOKEN || !PROVIDER_SECRET)
  throw new Error('Set WEBHOOKS_URL, BILLING_TOKEN and PROVIDER_SECRET.');

/** By the lookup key of the subscription's price. */
const PLANS = new Map([
  ['pro_monthly', 'pro'],
  ['agency_monthly', 'agency'],
]);
const PAID = ['active', 'trialing', 'past_due'];

/** Use your provider's own library for this. */
function isFromProvider(header = '', body = '') {
  const [, time, given] = /^t=(\d+),v1=([0-9a-f]{64})/.exec(header) ?? [];
  if (!given || Math.abs(Date.now() / 1000 - time) > 300) return false;
  const wanted = createHmac('sha256', PROVIDER_SECRET).update(`${time}.`).update(body).digest();
  return timingSafeEqual(wanted, Buffer.from(given, 'hex'));
}

const app = express();

app.post('/billing', express.raw({ type: 'application/json' }), async (request, response) => {
  if (!isFromProvider(request.get('stripe-signature'), request.body)) return response.sendStatus(401);
  const { type, created, data } = JSON.parse(request.body);
  // A subscription that awaits its first payment says nothing about the plan yet.
  if (!type.startsWith('customer.subscription.') || data.object.status.startsWith('incomplete'))
    return response.sendStatus(204);

  const { status, items, metadata } = data.object;
  const plan = PAID.includes(status) ? PLANS.get(items.data[0].price.lookup_key) : 'free';
  // A guess could disable a paying customer's webhooks. An error makes the provider send the message again.
  if (!plan || !metadata.workspace) return response.status(422).json({ detail: 'Unknown price or workspace.' });

  const answer = await fetch(`${WEBHOOKS_URL}/v1/workspaces/${encodeURIComponent(metadata.workspace)}/plan`, {
    method: 'PUT',
    headers: { authorization: `Bearer ${BILLING_TOKEN}`, 'content-type': 'application/json' },
    // The provider's time, not ours: with it the service recognises messages that come late or twice.
    body: JSON.stringify({ plan, decided_at: new Date(created * 1000).toISOString() }),
    signal: AbortSignal.timeout(10_000),
  });
  response.status(answer.ok ? 200 : 502).json(await answer.json());
});

const server = app.listen(PORT, '127.0.0.1', (error) => {
  if (error) throw error;
  console.log(`Listening at http://127.0.0.1:${server.address().port}/billing`);
});

import type { Received } from '../support/receiver.js';
import { onEachStack, sharedService } from '../support/stacks.js';
import { read, UUID } from './support/answers.js';
import { bodyOf, deliveryIdOf, scene } from './support/scenes.js';
import { verifyInNode, verifyWithOpenssl } from './support/verifiers.js';

const VERIFIERS = [
  ['Node', verifyInNode],
  ['openssl dgst', verifyWithOpenssl],
] as const;

test.each(VERIFIERS)('the receiver written with %s agrees with a known signature', async (_name, verify) => {
  const [secret, now] = ['00112233445566778899aabbccddeeff', 1793525412_000];
  const headers = {
    'x-linkharbor-timestamp': '1793525412',
    'x-linkharbor-delivery-id': '3f1c2a9e-8d4b-4a51-9f0e-6b7c1d2e3f40',
    'x-linkharbor-signature': 'sha256=6c038f7f3b603a66531ee59f0ba52f551d31857dd6d502e3f45c441200bab63c',
  };
  expect(await verify(secret, { path: '/', headers, body: Buffer.from('{"a":"é"}') }, now)).toBe(true);
  expect(await verify(secret, { path: '/', headers, body: Buffer.from('{"a":"e"}') }, now)).toBe(false);
});

onEachStack('signed deliveries', (stack) => {
  const service = sharedService(stack);

  test('a delivery is a POST with a JSON body, the six headers and a User-Agent', async () => {
    let method;
    const { workspace, receiver } = await scene(service(), (_request, response) => {
      method = response.req.method;
      response.end();
    });
    const [delivery] = await workspace.deliver({ page_id: 42, version: 8 });

    const [request] = receiver.requests;
    const { host, connection, 'content-length': length, ...headers } = request.headers;
    expect(method).toBe('POST');
    expect(headers).toEqual({
      'content-type': 'application/json',
      'user-agent': expect.stringContaining('LinkHarbor'),
      'x-linkharbor-event': 'page.published',
      'x-linkharbor-delivery-id': delivery.id,
      'x-linkharbor-timestamp': expect.stringMatching(/^\d{10}$/),
      'x-linkharbor-signature': expect.stringMatching(/^sha256=[0-9a-f]{64}$/),
      'x-linkharbor-signature-version': 'v1',
    });
    expect(delivery.id).toMatch(UUID);
    expect(Object.entries(bodyOf(request))).toEqual([
      ['id', delivery.id],
      ['event', 'page.published'],
      ['created_at', expect.stringMatching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\+00:00$/)],
      ['data', { page_id: 42, version: 8 }],
    ]);
  });

  test('a test is the event webhook.test with a fixed message', async () => {
    const { receiver, sendTest } = await scene(service());
    await sendTest().expect(200);
    const [request] = receiver.requests;
    expect(request.headers['x-linkharbor-event']).toBe('webhook.test');
    expect(bodyOf(request)).toMatchObject({
      event: 'webhook.test',
      data: { message: 'This is a test event for this webhook.' },
    });
  });

  test.each(VERIFIERS)(
    'a receiver written with %s accepts tests, deliveries and redeliveries',
    async (_name, verify) => {
      const { workspace, webhook, receiver, sendTest, retry } = await scene(service());
      let secret = 'not the secret';
      receiver.respond(async (request, response) =>
        response.writeHead((await verify(secret, request)) ? 204 : 401).end(),
      );
      const [rejected] = await workspace.deliver({ title: 'Grüße aus 東京' });
      expect(rejected.http_status).toBe(401);

      secret = webhook.secret;
      const deliveries = [(await sendTest()).body, ...(await workspace.deliver()), (await retry(rejected)).body];
      expect(deliveries.map((delivery) => delivery.http_status)).toEqual([204, 204, 204]);
    },
  );

  test('an edit keeps the secret; a rotation shows a new one once, and the old one stops working immediately', async () => {
    const { workspace, webhook, receiver, user, detail } = await scene(service());
    await user.patch(webhook.path, { description: 'edited' }).expect(200);
    const [earlier] = await workspace.deliver();
    const { secret } = (await user.post(`${webhook.path}/rotate-secret`).expect(200)).body;
    await workspace.deliver();

    const verdicts = (key: string) => Promise.all(receiver.requests.map((request) => verifyInNode(key, request)));
    expect(secret).toMatch(/^[0-9a-f]{32}$/);
    expect(await verdicts(webhook.secret)).toEqual([true, false]);
    expect(await verdicts(secret)).toEqual([false, true]);
    expect(JSON.stringify(await read(user, webhook.path))).not.toContain(secret);
    expect(receiver.requests[0].headers).toMatchObject((await detail(earlier)).request.headers);
  });

  test('the verification kit shows the algorithm, the header names, the message format and the tolerance', async () => {
    const { webhook, user } = await scene(service());
    expect(await read(user, `${webhook.path}/verification-kit`)).toMatchObject({
      algorithm: 'HMAC-SHA256',
      headers: {
        delivery_id: 'X-LinkHarbor-Delivery-Id',
        timestamp: 'X-LinkHarbor-Timestamp',
        signature: 'X-LinkHarbor-Signature',
      },
      message_format: 'timestamp.delivery_id.body',
      tolerance_seconds: 300,
    });
  });

  test('"Verify signature" says valid for a delivery as it is pasted, and invalid for any change', async () => {
    const { workspace, webhook, receiver, user } = await scene(service());
    await workspace.deliver({ title: 'é' });
    const request: Received = receiver.requests[0];
    const genuine = {
      delivery_id: deliveryIdOf(request),
      timestamp: request.headers['x-linkharbor-timestamp'] as string,
      signature: request.headers['x-linkharbor-signature'] as string,
      body: request.body.toString(),
    };
    const valid = async (changes: object) =>
      (await user.post(`${webhook.path}/verify-signature`, { ...genuine, ...changes }).expect(200)).body.valid;

    for (const pasted of [
      {},
      { signature: ` ${genuine.signature.toUpperCase()}\r\n` },
      { signature: genuine.signature.replace(/.{16}/g, '$& ') },
      { timestamp: ` ${genuine.timestamp}\n`, delivery_id: `${genuine.delivery_id.toUpperCase()} ` },
    ]) {
      expect([pasted, await valid(pasted)]).toEqual([pasted, true]);
    }
    for (const changed of [
      { body: JSON.stringify(bodyOf(request), null, 2) },
      { timestamp: String(Number(genuine.timestamp) + 1) },
      { delivery_id: webhook.id },
      { signature: genuine.signature.slice(0, -1) },
      { signature: '' },
    ]) {
      expect([changed, await valid(changed)]).toEqual([changed, false]);
    }
    await user.post(`${webhook.path}/rotate-secret`).expect(200);
    expect(await valid({})).toBe(false);
  });
});

import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { selfSigned } from '../outbound/odd-certificates.js';
import { bearer, client, tokenFor } from '../support/api.js';
import { answer } from '../support/receiver.js';
import { onEachStack, ownReceiver, ownService } from '../support/stacks.js';
import { rows } from './support/answers.js';
import { bodyOf, results, scene, sharedDns } from './support/scenes.js';
import { verifyInNode } from './support/verifiers.js';

const randomHex = (bytes = 16) => randomBytes(bytes).toString('hex');

/** The names of the secrets that these bytes hold, as text or merely encoded. */
const exposed = (secrets: Record<string, string>, bytes: Buffer) =>
  Object.keys(secrets).filter((name) => {
    const text = Buffer.from(secrets[name]);
    // Base64 depends on where a value starts.
    const encoded = [0, 1, 2].map((skip) => text.subarray(skip, skip + 24).toString('base64'));
    return [text, text.toString('hex'), Buffer.from(secrets[name], 'hex'), ...encoded].some((form) =>
      bytes.includes(form),
    );
  });

onEachStack('secrets', (stack) => {
  const dns = sharedDns();

  test('no secret, token, cookie or payload reaches the output or the files, whatever fails', async () => {
    const service = await ownService(stack, { LOG_LEVEL: 'debug', DNS_SERVERS: dns().address });
    const [payload, header, inUrl] = [randomHex(), randomHex(), randomHex()];
    const { workspace, webhook, receiver, user, retry, sendTest } = await scene(
      service,
      ({ body, headers }, response) =>
        response.writeHead(500, { 'x-echo': payload }).end(JSON.stringify(headers) + body),
      { headers: { Authorization: header } },
    );
    dns().set('gone.example.com', ['127.0.0.1']);
    await workspace.addWebhook(`https://gone.example.com:${receiver.port}/${inUrl}`);
    await workspace.addWebhook(`${(await ownReceiver({ tls: await selfSigned() })).url}/?token=${inUrl}`);
    dns().set('gone.example.com', 'servfail');

    const deliveries = await workspace.deliver({ payload });
    expect(results(deliveries)).toEqual(['server_error', 'dns_failed', 'tls_self_signed']);
    const { secret: rotated } = (await user.post(`${webhook.path}/rotate-secret`).expect(200)).body;
    await retry(deliveries[0]).expect(200);
    await sendTest().expect(200);
    await workspace.publish(`{"broken":${payload}}`).expect(400);
    await workspace.publish({ values: {}, ip: payload }, 'form.submitted').expect(422);
    const { token } = await tokenFor(service, 'billing');
    await bearer(service.url, token).get(webhook.path).expect(403);
    const link = await workspace.admin.post(`${workspace.path}/sign-in-links`, { user_id: 'u', role: 'admin' });
    await client(service.url).post('/v1/sign-in', { token: link.body.token }).expect(200);
    expect(await rows(user, `${webhook.path}/deliveries`)).toHaveLength(3);
    // A kill leaves the write-ahead logs in place.
    await service.stop('SIGKILL');

    const secrets = {
      ...{ payload, header, rotated, secret: webhook.secret, masterKey: service.env.MASTER_KEY! },
      ...{ admin: service.adminToken, token: token.slice(-32), link: link.body.token.slice(-32) },
      cookie: user.headers.cookie.slice(-32),
    };
    expect(service.output).toContain('tls_self_signed');
    expect(exposed({ ...secrets, inUrl }, Buffer.from(service.output))).toEqual([]);
    for (const line of service.output.trim().split('\n')) expect(JSON.parse(line)).toHaveProperty('level');
    if (stack !== 'embedded') return;

    const paths = ['', ...readdirSync(service.env.DATA_DIR!, { recursive: true, encoding: 'utf8' })].map((name) =>
      join(service.env.DATA_DIR!, name),
    );
    const stored = Buffer.concat(paths.filter((path) => statSync(path).isFile()).map((path) => readFileSync(path)));
    expect(stored.includes(webhook.id)).toBe(true);
    expect(exposed(secrets, stored)).toEqual([]);
    expect(paths.filter((path) => statSync(path).mode & 0o077)).toEqual([]);
  });

  test('the master key and the admin token are changed by listing the new one and then the old', async () => {
    const service = await ownService(stack);
    const { workspace, webhook, receiver, retry } = await scene(service, answer(500));
    const publish = (token: string) =>
      bearer(service.url, token)
        .post(`${workspace.path}/events`, { event: 'page.published', data: { n: 1 } })
        .set('idempotency-key', 'k');
    const [oldKey, oldToken, newKey, newToken] = [
      service.env.MASTER_KEY,
      service.adminToken,
      randomHex(32),
      randomHex(32),
    ];
    const { body: accepted } = await publish(oldToken).expect(202);
    const [failed] = await workspace.finished(accepted.id);

    await service.restart({ MASTER_KEY: `${newKey}, ${oldKey}`, ADMIN_TOKEN: `${newToken},${oldToken}` });
    for (const token of [newToken, oldToken]) await publish(token).expect(202, accepted);
    await expect(service.restart({ MASTER_KEY: oldKey })).rejects.toThrow('MASTER_KEY does not open this log');
    await service.restart({ MASTER_KEY: newKey, ADMIN_TOKEN: newToken });

    await publish(oldToken).expect(401);
    await retry(failed).expect(200);
    expect(bodyOf(receiver.requests[1]).data).toEqual({ n: 1 });
    expect(await verifyInNode(webhook.secret, receiver.requests[1])).toBe(true);
  }, 120_000);
});

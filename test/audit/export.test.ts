import { createHash, createPublicKey, hash, verify } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { client, openWorkspace, signIn, tokenFor } from '../support/api.js';
import { runCli, storesOn } from '../support/service.js';
import { onEachStack, onProductionStack, ownReceiver, ownService, sharedService } from '../support/stacks.js';
import { asAuditor, codesIn, eventfulWorkspace, fileOf, history } from './support.js';

const linesOf = (text: string) => text.trimEnd().split('\n');
const chainOf = (text: string) => JSON.parse(linesOf(text).at(-1)!).chain;

onEachStack('an export', (stack) => {
  const service = sharedService(stack);
  let workspace: Awaited<ReturnType<typeof eventfulWorkspace>>;
  let [token, text, publicKey] = ['', '', ''];
  const audit = (...args: string[]) => asAuditor(service().url, token, ...args);
  const saved = (content: string | Buffer) => {
    const file = fileOf(service(), 'export.ndjson');
    writeFileSync(file, content);
    return file;
  };
  const offline = (content: string | Buffer) =>
    runCli(['audit', 'verify', saved(content), '--public-key', publicKey], {});

  beforeAll(async () => {
    await openWorkspace(service());
    workspace = await eventfulWorkspace(service());
    await workspace.user.patch(workspace.webhooks[0].path, { description: 'é 日本 \u2028 😀' }).expect(200);
    ({ token } = await tokenFor(service(), 'auditor', workspace.id));
    text = (await audit('export')).stdout;
    publicKey = (await client(service().url).get('/v1/audit/public-key').expect(200)).body.public_key;
  });

  test("holds the workspace's history and nothing secret", async () => {
    const events = linesOf(text)
      .slice(1, -1)
      .map((line) => JSON.parse(line));

    expect(events).toMatchObject(await history(workspace.admin, { workspace: workspace.id }));
    expect(text).not.toMatch(/payload-text|response-text|sealed|"hash"|\/path/);
  });

  test('can be checked by another program, from what the docs say', () => {
    const lines = linesOf(text);
    const trailer = JSON.parse(lines.pop()!);
    const chain = lines
      .slice(1)
      .reduce(
        (link, line) => hash('sha256', link + line.slice(line.indexOf('"stream"'), line.lastIndexOf(',"chain"'))),
        '0'.repeat(64),
      );
    const digest = createHash('sha256')
      .update(`${lines.join('\n')}\n`)
      .digest('hex');
    const x = Buffer.from(publicKey, 'hex').toString('base64url');
    const key = createPublicKey({ format: 'jwk', key: { kty: 'OKP', crv: 'Ed25519', x } });

    expect(trailer).toMatchObject({ chain, events: lines.length - 1 });
    expect(verify(null, Buffer.from(`linkharbor-audit/1 ${digest}`), key, Buffer.from(trailer.signature, 'hex'))).toBe(
      true,
    );
  });

  test('verifies offline, also when saved with a byte order mark and CRLF', async () => {
    expect(await offline(text)).toMatchObject({ code: 0, stdout: expect.stringContaining('No findings') });
    expect(await offline(`\uFEFF${text.replaceAll('\n', '\r\n')}\r\n`)).toMatchObject({ code: 0 });
    expect(await offline(Buffer.from(text, 'utf16le'))).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('UTF-8'),
    });
  });

  test('is not taken on its own word for whose key it has', async () => {
    const result = await runCli(['audit', 'verify', saved(text)], {});
    expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining('only the export itself names the key') });
  });

  test("another service's export is caught, offline and against the service", async () => {
    const other = await ownService('embedded');
    await openWorkspace(other, { id: workspace.id });
    const forged = (await other.cli(['audit', 'export', '--workspace', workspace.id])).stdout;

    expect(codesIn((await offline(forged)).stdout)).toEqual(['wrong_key']);
    expect(codesIn((await audit('verify', saved(forged))).stdout)).toContain('wrong_key');
  });

  test.each<[string, (lines: string[]) => string[], string]>([
    ['a changed event', (lines) => lines.with(1, lines[1].replace('"pro"', '"agency"')), 'line 2, stream workspace-'],
    ['a removed event', (lines) => lines.toSpliced(2, 1), 'line 3, stream signin-'],
    ['reordered events', (lines) => lines.with(1, lines[2]).with(2, lines[1]), 'The chain breaks here'],
    ['an appended event', (lines) => lines.toSpliced(-1, 0, lines[1]), 'The chain breaks here'],
    ['an event after the signature', (lines) => [...lines, lines[1]], 'added after the signature'],
    ['a removed last event', (lines) => lines.toSpliced(-2, 1), 'The signature does not match'],
    ['a changed position', (lines) => lines.with(1, lines[1].replace(':', ':1')), 'The signature does not match'],
    [
      'a changed header',
      (lines) => lines.with(0, lines[0].replace('"to":null', '"to":"2000-01-01T00:00:00Z"')),
      'does not match',
    ],
    ['a missing end', (lines) => lines.slice(0, -3), 'cut short'],
  ])('%s in the file is caught', async (_, tamper, message) => {
    const { code, stdout } = await offline(tamper(linesOf(text)).join('\n'));
    expect({ code, stdout }).toEqual({ code: 2, stdout: expect.stringContaining(message) });
  });

  test('of a period begins in the middle of streams, and shows no false breach', async () => {
    const events = await history(workspace.admin, { workspace: workspace.id });
    const from = events.findLast(({ type }) => type === 'RedeliveryRequested').at;
    const part = (await audit('export', '--from', from)).stdout;

    expect(linesOf(part)).toHaveLength(events.filter(({ at }) => at >= from).length + 2);
    expect(await offline(part)).toMatchObject({ code: 0 });
    expect(await audit('verify', saved(part))).toMatchObject({ code: 0 });
  });

  test('as CSV keeps formulas and numbers text', async () => {
    const sheet = await openWorkspace(service(), { id: '007' });
    const user = await signIn(service(), sheet.id, '=HYPERLINK("x");@cmd');
    const { url } = await ownReceiver();
    await user.post(`${sheet.path}/webhooks`, { url, events: ['page.published'], description: 'a;=1+1' }).expect(201);
    const file = fileOf(service(), 'history.CSV');

    await service().cli(['audit', 'export', '--workspace', '007', '-o', file]);

    const rows = readFileSync(file, 'utf8').trimEnd().split('\r\n');
    expect(rows[0]).toMatch(/^\uFEFFposition,at,type,workspace,/);
    expect(rows.at(-1)).toContain(`,WebhookCreated,'007,user,"'=HYPERLINK(""x"");'@cmd",admin,`);
    expect(rows.at(-1)).not.toContain(';=');
  });

  test('never replaces a file, and names what is wrong with its options', async () => {
    const [file, unwritten] = [saved('earlier'), fileOf(service(), 'none')];
    const refusal = (message: string) => ({ code: 1, stdout: '', stderr: expect.stringContaining(message) });

    expect(await audit('export', '-o', file)).toEqual(refusal('exists already'));
    expect(await audit('export', '--from', '1/2/2026')).toEqual(refusal('--from must be a time'));
    expect(await audit('export', '--workspace', 'another', '-o', unwritten)).toEqual(refusal('limited to another'));
    expect(await asAuditor(service().url, 'wrong', 'verify')).toEqual(refusal('answered 401'));
    expect(await audit('verify', unwritten)).toEqual(refusal('cannot be read'));
    expect([readFileSync(file, 'utf8'), existsSync(unwritten)]).toEqual(['earlier', false]);
  });

  test('still verifies, with the same chain, after an erasure and after closing', async () => {
    const to = JSON.parse(linesOf(text)[0]).created_at;
    await workspace.admin.delete(`${workspace.path}/events/${workspace.failed.event_id}/payload`).expect(204);
    await workspace.admin.delete(workspace.path).expect(204);

    expect(await audit('verify', saved(text))).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('No findings'),
    });
    expect(chainOf((await audit('export', '--to', to)).stdout)).toBe(chainOf(text));
  });
});

onProductionStack('an export', () => {
  test('still verifies, with the same chain, after a migration', async () => {
    const service = await ownService('embedded');
    const workspace = await eventfulWorkspace(service);
    await eventfulWorkspace(service);
    await workspace.admin.delete(`${workspace.path}/events/${workspace.failed.event_id}/payload`).expect(204);
    const file = fileOf(service, 'before.ndjson');
    await asAuditor(service.url, service.adminToken, 'export', '-o', file);
    await service.stop();
    const production = storesOn('production');
    expect(await service.cli(['migrate'], production)).toMatchObject({ code: 0 });
    await service.restart(production);

    const after = await asAuditor(service.url, service.adminToken, 'export');

    expect(chainOf(after.stdout)).toBe(chainOf(readFileSync(file, 'utf8')));
    expect(await asAuditor(service.url, service.adminToken, 'verify', file)).toMatchObject({ code: 0 });
  });
});

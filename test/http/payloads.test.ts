import { gzipSync } from 'node:zlib';
import supertest from 'supertest';
import { answer } from '../support/receiver.js';
import { onEachStack, sharedService } from '../support/stacks.js';
import { ids, problem, rows } from './support/answers.js';
import { scene } from './support/scenes.js';
import { verifyInNode } from './support/verifiers.js';

const PLAIN = '{"event":"page.published","data":{"title":"Café"}}';

onEachStack('payloads', (stack) => {
  const service = sharedService(stack);

  async function sendBytes(bytes: Buffer | string, headers: Record<string, string>) {
    const { workspace, receiver } = await scene(service());
    const response = await supertest(service().url)
      .post(`${workspace.path}/events`)
      .set({ ...workspace.admin.headers, 'content-type': 'application/json', ...headers })
      .serialize((body) => body)
      .send(Buffer.from(bytes));
    return { response, receiver };
  }

  test.each([
    ['the order and names of keys', '{"b":1,"10":2,"2":3,"__proto__":{"x":1},"constructor":"a"}'],
    ['keys that databases dislike', '{"a.b":1,"$set":{"":2},"":3}'],
    ['characters of several bytes', '{"values":{"text":"é 日本 🎉 \u2028"}}'],
    ['escapes, spaces and repeated keys', '{ "a" : "\\u00e9\\/\\ud800\\u0000",\r\n\t"a": -0.0E+0, "data": "}\\"," }'],
  ])('%s arrive and are shown as they were sent, alone and in a batch', async (_what, data) => {
    const { workspace, webhook, receiver, detail } = await scene(service());
    const [delivery] = await workspace.deliver(data);
    const item = `{"data":${data},"workspace":"${workspace.id}","event":"page.published"}`;
    await workspace.admin.post('/v1/events/batch', `{"events":[${item}]}`).expect(202);

    for (const request of await receiver.waitFor(2)) {
      expect(request.body.toString().replace(/^.*?"data":/, '')).toBe(`${data}}`);
      expect(request.headers['content-length']).toBe(String(request.body.length));
      expect(await verifyInNode(webhook.secret, request)).toBe(true);
    }
    expect((await detail(delivery)).request.body).toBe(receiver.requests[0].body.toString());
  });

  test('a response with odd keys and header names is shown unchanged, and the lists keep up', async () => {
    const body = '{"a.b":1,"$set":2,"":3}';
    const headers = JSON.parse('{"x.y":"dotted","$set":"dollar","constructor":"plain"}');
    const { workspace, webhook, user, detail } = await scene(service(), answer(200, body, headers));
    const [[first], [second]] = [await workspace.deliver(body), await workspace.deliver()];

    const { response } = await detail(first);
    expect(response.body).toBe(body);
    expect(Object.entries(response.headers)).toEqual(expect.arrayContaining(Object.entries(headers)));
    expect(ids(await rows(user, `${webhook.path}/deliveries`))).toEqual([second.id, first.id]);
  });

  test.each<[string, Buffer | string, string?]>([
    ['a byte order mark', `\uFEFF${PLAIN}`],
    ['CRLF and indentation', '{\r\n  "event": "page.published",\r\n  "data": {"title":"Café"}\r\n}\r\n'],
    ['the data before the event', '{"data":{"title":"Café"},"event":"page.published"}'],
    ['a charset parameter', PLAIN, 'application/json; charset=utf-8'],
    ['a content type in capitals', PLAIN, 'Application/JSON;Charset="UTF-8"'],
    ['a declared Latin-1 charset', Buffer.from(PLAIN, 'latin1'), 'application/json; charset=iso-8859-1'],
  ])('JSON with %s works like any other', async (_what, bytes, type = 'application/json') => {
    const { response, receiver } = await sendBytes(bytes, { 'content-type': type });
    expect(response.status).toBe(202);
    expect((await receiver.waitFor(1))[0].body.toString()).toMatch(/,"data":{"title":"Café"}}$/);
  });

  test.each<[string, Buffer | string, Record<string, string>, ReturnType<typeof problem>]>([
    ['broken JSON', PLAIN.slice(0, -1), {}, problem(400, 'invalid_json', 'JSON')],
    ['an empty body', '', {}, problem(400, 'invalid_json', 'JSON')],
    ['invalid UTF-8', Buffer.from(PLAIN, 'latin1'), {}, problem(400, 'invalid_encoding', 'UTF-8')],
    ['a misspelt member', '{"type":"page.published","data":{}}', {}, problem(422, 'invalid_request', 'type')],
    [
      "curl's default type",
      PLAIN,
      { 'content-type': 'application/x-www-form-urlencoded' },
      problem(415, undefined, 'Content-Type'),
    ],
    ['a malformed content type', PLAIN, { 'content-type': ';;json=' }, problem(415, undefined, 'Content-Type')],
    [
      'an unknown charset',
      PLAIN,
      { 'content-type': 'application/json; charset=x' },
      problem(415, undefined, 'charset'),
    ],
    ['a compressed body', gzipSync(PLAIN), { 'content-encoding': 'gzip' }, problem(415, undefined, 'Content-Encoding')],
  ])('%s gets a 4xx that names the cause', async (_what, bytes, headers, check) =>
    check((await sendBytes(bytes, headers)).response),
  );
});

import { adminOf, bearer, client, openWorkspace, signIn, tokenFor, type Workspace } from '../support/api.js';
import { onEachStack, ownService, sharedService } from '../support/stacks.js';
import { ids, problem, read, rows, times } from './support/answers.js';

const linkFor = ({ admin, path }: Workspace, fields = {}) =>
  admin.post(`${path}/sign-in-links`, { user_id: 'user-1', role: 'owner', ...fields });

onEachStack('access', (stack) => {
  const service = sharedService(stack);
  const follow = (token: string, on = service()) => client(on.url).post('/v1/sign-in', { token });

  test('only an owner or admin of the workspace gets a sign-in link', async () => {
    const workspace = await openWorkspace(service());
    for (const role of ['owner', 'admin', 'Admin']) await linkFor(workspace, { role }).expect(201);
    for (const role of ['editor', 'viewer', '']) await linkFor(workspace, { role }).expect(problem(403));
  });

  test('a link carries its token in the fragment and works once, giving an HttpOnly cookie for 8 hours', async () => {
    const workspace = await openWorkspace(service());
    const { url, token } = (await linkFor(workspace).expect(201)).body;
    const [address, fragment] = url.split('#');
    expect(address).not.toContain(token);
    expect(fragment).toContain(token);

    await follow(token.slice(0, -1) + (token.endsWith('0') ? '1' : '0')).expect(problem(401));
    const answers = await Promise.all(times(5, () => follow(token)));

    expect(answers.map(({ status }) => status).sort()).toEqual([200, 401, 401, 401, 401]);
    const [cookie] = answers.find(({ ok }) => ok)!.headers['set-cookie'];
    expect(cookie.split('; ').slice(1).sort()).toEqual(['HttpOnly', 'Max-Age=28800', 'Path=/', 'SameSite=Lax']);
  });

  test('links, cookies and tokens cannot stand in for each other', async () => {
    const workspace = await openWorkspace(service());
    const { token: link } = (await linkFor(workspace).expect(201)).body;
    const { token: key } = await tokenFor(service(), 'workspace', workspace.id);
    const [name, session] = workspace.user.headers.cookie.split('=');
    const path = `${workspace.path}/webhooks`;

    for (const text of [link, session]) await bearer(service().url, text).get(path).expect(problem(401));
    for (const text of [link, link.replace('lhl', 'lhs'), key, service().adminToken]) {
      await client(service().url, { cookie: `${name}=${text}` })
        .get(path)
        .expect(problem(401));
    }
    for (const text of [session, session.replace('lhs', 'lhl'), key]) await follow(text).expect(problem(401));
  });

  test('a cookie is good for its one workspace, and two workspaces can be open at once', async () => {
    const [one, other] = await Promise.all([openWorkspace(service()), openWorkspace(service())]);
    const [cookie, otherCookie] = [one, other].map(({ user }) => user.headers.cookie);
    const renamed = client(service().url, { cookie: `${otherCookie.split('=')[0]}=${cookie.split('=')[1]}` });
    const browser = client(service().url, { cookie: `${cookie}; ${otherCookie}` });

    for (const caller of [one.user, renamed]) await caller.get(`${other.path}/webhooks`).expect(problem(401));
    await browser.get(`${one.path}/webhooks`).expect(200);
    const signedOut = await browser.post(`${one.path}/sign-out`).expect(204);

    expect(signedOut.headers['set-cookie'][0]).toContain('Max-Age=0');
    await browser.get(`${one.path}/webhooks`).expect(problem(401));
    await browser.get(`${other.path}/webhooks`).expect(200);
  });

  test("a write by cookie that names another origin than the service's is refused", async () => {
    const { user, path } = await openWorkspace(service());
    const write = (origin: string) => user.post(`${path}/api-keys`, { name: origin }).set({ origin });
    for (const origin of ['https://example.com', 'null', `${service().url}0`]) {
      await write(origin).expect(problem(403, 'foreign_origin'));
    }
    await write(service().url).expect(201);
    expect(await rows(user, `${path}/api-keys`)).toHaveLength(1);
  });

  test('links, cookies, calls and the origin follow a PUBLIC_URL with https and a path', async () => {
    const proxied = await ownService(stack, { PUBLIC_URL: 'https://app.example.com/hooks/' });
    const workspace = await openWorkspace(proxied);
    const { url, token } = (await linkFor(workspace).expect(201)).body;
    const write = (origin: string) =>
      workspace.user.post(`/hooks${workspace.path}/api-keys`, { name: 'k' }).set({ origin });

    expect(url).toMatch(/^https:\/\/app\.example\.com\/hooks\/[^/]/);
    const [cookie] = (await follow(token, proxied).expect(200)).headers['set-cookie'];
    expect(cookie.split('; ')).toEqual(expect.arrayContaining(['Secure', 'Path=/hooks']));
    await write('https://app.example.com').expect(201);
    await write(proxied.url).expect(problem(403, 'foreign_origin'));
  });

  test('a token is shown once, is listed while it works, and stops as soon as it is revoked', async () => {
    const [admin, workspace] = [adminOf(service()), await openWorkspace(service())];
    const billing = await tokenFor(service(), 'billing');
    await billing.get(`${workspace.path}/plan`).expect(200);
    const listed = await rows(admin, '/v1/tokens');
    expect(ids(listed)).toContain(billing.id);
    expect(JSON.stringify(listed)).not.toContain(billing.token.slice(-32));

    await admin.delete(`/v1/tokens/${billing.id}`).expect(204);

    await billing.get(`${workspace.path}/plan`).expect(problem(401)).expect('www-authenticate', 'Bearer');
    expect(ids(await rows(admin, '/v1/tokens'))).not.toContain(billing.id);
  });

  test("an API key reads until it is revoked, and a user cannot revoke the operator's tokens", async () => {
    const { id, user, path } = await openWorkspace(service());
    const { body: key } = await user.post(`${path}/api-keys`, { name: 'Reports' }).expect(201);
    const publisher = await tokenFor(service(), 'publisher', id);
    expect(await read(bearer(service().url, key.token), `${path}/plan`)).toMatchObject({ plan: 'pro' });
    expect(await rows(user, `${path}/api-keys`)).toMatchObject([{ id: key.id, name: 'Reports' }]);

    await user.delete(`${path}/api-keys/${publisher.id}`).expect(problem(404));
    await user.delete(`${path}/api-keys/${key.id}`).expect(204);
    await bearer(service().url, key.token).get(`${path}/plan`).expect(problem(401));
  });

  test("ending a user's sessions ends their cookies, unused links and API keys in that workspace, and nobody else's", async () => {
    const [workspace, elsewhere] = await Promise.all([openWorkspace(service()), openWorkspace(service())]);
    const { admin, user, path } = workspace;
    const colleague = await signIn(service(), workspace.id, 'user-10', 'admin');
    const { token: link } = (await linkFor(workspace).expect(201)).body;
    const { token: key } = (await user.post(`${path}/api-keys`, { name: 'k' }).expect(201)).body;

    await admin.delete(`${path}/users/user-1/sessions`).expect(204);

    for (const caller of [user, bearer(service().url, key)]) await caller.get(`${path}/plan`).expect(problem(401));
    await follow(link).expect(problem(401));
    expect(await rows(colleague, `${path}/api-keys`)).toEqual([]);
    await elsewhere.user.get(`${elsewhere.path}/plan`).expect(200);
    await (await signIn(service(), workspace.id)).get(`${path}/plan`).expect(200);
  });
});

import { openWorkspace } from '../support/api.js';
import { Service } from '../support/service.js';
import { button, enter, expect, link, signInLink, test } from './fixtures.js';

test('a link signs in once, leaves the address, and the way back outlasts the session', async ({ page, workspace }) => {
  const url = await signInLink(workspace, { return_url: 'https://app.example.com/settings' });
  await page.goto(url);
  await expect(page.getByText('No webhooks yet')).toBeVisible();
  expect(page.url()).not.toContain('token');

  await workspace.admin.delete(`${workspace.path}/users/user-1/sessions`).expect(204);
  await link(page, 'API keys').click();
  await expect(page.getByText('You are signed out')).toBeVisible();
  await page.reload();
  await expect(link(page, 'Back to app.example.com')).toHaveAttribute('href', 'https://app.example.com/settings');

  await page.goto(url);
  await expect(page.getByRole('alert')).toContainText('has expired or has been used');
  expect(page.url()).not.toContain('token');
  await enter(page, workspace);
});

test('two workspaces are open at once, whatever their ids hold', async ({ page, context, service }) => {
  const tabs = [page, await context.newPage()];
  const ids = ['a/b $ü 日本 50%', 'a%2Fb $ü 日本 50%'];
  await enter(tabs[0], await openWorkspace(service, { id: ids[0], plan: 'pro' }));
  await enter(tabs[1], await openWorkspace(service, { id: ids[1], plan: 'agency' }));
  for (const [at, plan] of ['Creator Pro', 'Creator Agency'].entries()) {
    await link(tabs[at], 'API keys').click();
    await tabs[at].reload();
    await link(tabs[at], 'Webhooks').click();
    await expect(tabs[at].getByRole('banner')).toContainText(ids[at]);
    await expect(tabs[at].getByText(plan)).toBeVisible();
  }
});

test("the host's language comes before the browser's, and the user's choices before both", async ({
  page,
  workspace,
}) => {
  await enter(page, workspace, { locale: 'de_CH' });
  await expect(button(page, '+ Neuer Webhook')).toBeVisible();
  await page.getByLabel('Sprache').selectOption('English');
  await button(page, 'Switch between light and dark').click();
  await enter(page, workspace, { locale: 'de_CH' });
  await expect(button(page, '+ New Webhook')).toBeVisible();
  await expect(page.locator('html')).toHaveAttribute('lang', 'en');
  await expect(page.locator('html')).toHaveCSS('background-color', 'rgb(14, 16, 21)');
});

test("assets, routes and API calls follow PUBLIC_URL's path, and an outage is shown and overcome", async ({
  page,
  receiver,
}) => {
  const service = await Service.start();
  try {
    const base = `${service.url}/tools/hooks`;
    await service.restart({ PUBLIC_URL: base });
    const requested: string[] = [];
    page.on('request', (request) => requested.push(request.url()));
    const workspace = await openWorkspace(service);
    await workspace.addWebhook(receiver.url);
    await enter(page, workspace);
    await link(page, 'Deliveries').click();
    await page.reload();
    await button(page, 'Test').click();
    await expect(page.getByRole('region', { name: 'Delivery details' })).toContainText('webhook.test');
    await page.goto(base);
    await expect(page.getByRole('article')).toContainText('Delivered successfully');
    expect(requested.filter((url) => !url.startsWith(base))).toEqual([]);

    await service.stop();
    await link(page, 'API keys').click();
    await expect(page.getByRole('alert')).toContainText('The service cannot be reached');
    await service.restart();
    await button(page, 'Try again').click();
    await expect(page.getByText('No API keys')).toBeVisible();
    await page.close();
  } finally {
    await service.close();
  }
});

test('assets are cached, the page is not, and unknown paths stay problem documents', async ({ request, service }) => {
  const page = await request.get(`${service.url}/workspaces/acme/api-keys`);
  expect(page.headers()['cache-control']).toBe('no-store');
  expect(page.headers()['content-security-policy']).toContain("default-src 'self'");
  expect(page.headers()['content-security-policy']).not.toContain('unsafe');
  const script = await request.get(`${service.url}/${/assets\/[^"]+\.js/.exec(await page.text())}`);
  expect(script.headers()['cache-control']).toContain('immutable');
  for (const path of ['/v1/nothing', '/v1/workspaces/acme/nothing', '/assets/gone.js']) {
    const answer = await request.get(service.url + path, { headers: { accept: 'text/html' } });
    expect([answer.status(), (await answer.json()).code]).toEqual([404, 'not_found']);
  }
});

test('the API reference works under the same policy', async ({ page, service }) => {
  await page.goto(`${service.url}/docs`);
  await page.getByText('The event types and the plans').click();
  await page.getByRole('button', { name: 'Try it out' }).click();
  await page.getByRole('button', { name: 'Execute' }).click();
  await expect(page.locator('.live-responses-table')).toContainText('Creator Agency');
});

import { answer } from '../support/receiver.js';
import { button, enter, expect, link, rows, test } from './fixtures.js';

// Without the permission to write, copying takes the way that it takes over plain http.
test.use({ permissions: ['clipboard-read'] });

test('the log updates itself, filters, pages, finds an id and keeps it all in the address', async ({
  page,
  workspace,
  receiver,
}) => {
  await workspace.addWebhook(receiver.url, { events: ['page.published', 'page.deleted'] });
  await enter(page, workspace);
  await link(page, 'Deliveries').click();
  await expect(page.getByText('No deliveries yet')).toBeVisible();
  const [oldest] = await workspace.deliver();
  await Promise.all(Array.from({ length: 21 }, () => workspace.deliver()));
  for (const status of [404, 500]) {
    receiver.respond(answer(status));
    await workspace.deliver({}, 'page.deleted');
  }
  await expect(rows(page)).toHaveCount(24);

  const status = page.getByLabel('Status');
  for (const [label, codes] of [
    ['Client error (4xx)', [/^404/]],
    ['Server error (5xx)', [/^500/]],
    ['Failed', [/^500/, /^404/]],
  ] as const) {
    await status.selectOption(label);
    await expect(rows(page)).toHaveText(codes);
  }
  await page.getByLabel('Event').selectOption('page.published');
  await expect(page.getByText('No delivery matches')).toBeVisible();
  await status.selectOption('Success (2xx)');
  await page.getByLabel('Limit').selectOption('10');
  await expect(rows(page)).toHaveCount(10);
  await button(page, 'Older').click();
  await expect(button(page, 'Newer')).toBeEnabled();
  await button(page, 'Older').click();
  await expect(rows(page)).toHaveCount(2);

  const details = page.getByRole('region', { name: 'Delivery details' });
  await rows(page).last().click();
  await page.reload();
  await expect(details).toContainText(oldest.id);
  await expect(rows(page)).toHaveCount(2);
  await expect(status).toHaveValue('success');
  const time = details.locator('time').first();
  await expect(time).toHaveAttribute('title', `${oldest.created_at.slice(0, 19).replace('T', ' ')} UTC`);
  await expect(time).toContainText(
    new Date(oldest.created_at).toLocaleTimeString('en-GB', { timeZone: 'Europe/Berlin' }).replace(/^0/, ''),
  );
  await button(page, 'Newer').click();
  await expect(rows(page)).toHaveCount(10);

  const search = page.getByRole('searchbox');
  await search.fill('nonsense');
  await search.press('Enter');
  await expect(details).toContainText('No such delivery');
  await search.fill(` ${oldest.id.toUpperCase()} `);
  await search.press('Enter');
  await expect(details).toContainText(oldest.id);
});

test('payloads and responses stay text, and a copied body verifies with its line ends', async ({
  page,
  workspace,
  receiver,
}) => {
  const markup = '<script>document.title="ran"</script><img src=x onerror="document.title=\'ran\'">';
  const data = '{\r\n"n":9007199254740993,\n"p":1.10,"10":[],"2":{"a\\"":"<i>,</i>"}}';
  await workspace.addWebhook(receiver.url);
  receiver.respond(answer(500, markup, { 'content-type': 'text/html' }));
  await workspace.deliver(data);
  await enter(page, workspace);
  await button(page, 'Test').click();
  await expect(page.getByRole('article')).toContainText(markup);
  await link(page, 'Deliveries').click();
  await button(page, 'page.published').click();

  const shown = (name: string) => page.getByRole('group', { name, exact: true });
  const [{ headers, body }] = receiver.requests;
  await expect(shown('Response')).toHaveText(markup);
  await expect(page.getByText(/^Your server reported an error/)).toBeVisible();
  expect(await shown('Body').textContent()).toBe(`${body}`);
  await page.getByLabel('Indent').check();
  expect(await shown('Body').textContent()).toContain(
    '"n": 9007199254740993,\n    "p": 1.10,\n    "10": [],\n    "2": {\n      "a\\"": "<i>,</i>"\n    }\n  }\n}',
  );
  await page.getByText('Raw JSON', { exact: true }).click();
  await expect(shown('Raw JSON')).toContainText('9007199254740993');
  await expect(page.locator('main').locator('script, img, i')).toHaveCount(0);

  await button(page, 'Copy: Body').click();
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe(`${body}`);
  await link(page, 'Verify signature').click();
  await expect(page.getByLabel('Timestamp')).toHaveValue(`${headers['x-linkharbor-timestamp']}`);
  await page.getByLabel('Raw request body').clear();
  await page.keyboard.press('ControlOrMeta+V');
  await button(page, 'Verify signature').click();
  await expect(page.getByText('Signature valid')).toBeVisible();
});

test('Retry all failed counts first, shows progress, can be stopped, and says what it skipped', async ({
  page,
  workspace,
  receiver,
}) => {
  const webhook = await workspace.addWebhook(receiver.url);
  receiver.respond(answer(500));
  const [[recovered]] = await Promise.all([1, 2, 3, 4].map(() => workspace.deliver()));
  receiver.respond(answer(200));
  await workspace.user.post(`${webhook.path}/deliveries/${recovered.id}/retry`).expect(200);
  let release!: () => void;
  const released = new Promise<void>((resolve) => (release = resolve));
  receiver.respond((_, response) => released.then(() => response.end()));
  await enter(page, workspace);
  await link(page, 'Deliveries').click();

  await button(page, 'Retry all failed').click();
  await expect(page.getByRole('dialog')).toContainText('3 events will be sent again.1 skipped: delivered since');
  expect(receiver.requests).toHaveLength(5);
  await button(page, 'Start').click();
  const run = page.getByRole('region', { name: 'Retry all failed' });
  await receiver.waitFor(6);
  await button(run, 'Stop').click();
  await expect(run).toContainText('stopping…');
  release();
  await expect(run).toContainText(/stopped by hand.*1 delivered/);

  await button(page, 'Retry all failed').click();
  await expect(page.getByRole('dialog')).toContainText('2 events will be sent again.');
  await button(page, 'Start').click();
  await expect(run).toContainText(/finished\..*4 of 4 · 2 delivered, 0 failed.*2 skipped: delivered since/);
  await button(run, 'Close').click();
  await expect(run).toHaveCount(0);
});

test('an API key fetches a dead letter as the tab shows, until it is revoked', async ({
  page,
  request,
  workspace,
  receiver,
}) => {
  const webhook = await workspace.addWebhook(receiver.url);
  receiver.respond(answer(500));
  const [{ id }] = await workspace.deliver({ missed: true });
  for (let retry = 0; retry < 2; retry++)
    await workspace.user.post(`${webhook.path}/deliveries/${id}/retry`).expect(200);
  await page.goto(`${await enter(page, workspace)}/webhooks/${webhook.id}/deliveries?tab=dead-letters`);
  const [, start, end] = /WEBHOOK='(.*?)'.*\$WEBHOOK(.*)"/s.exec(
    await page.getByRole('group', { name: 'Commands' }).innerText(),
  )!;

  await link(page, 'Create an API key').click();
  await button(page, '+ New API key').click();
  await page.getByLabel('Name').fill('Backfill');
  await button(page, 'Create API key').click();
  const headers = { authorization: `Bearer ${await page.getByLabel('API key – visible only now').inputValue()}` };
  await button(page, 'Done').click();
  expect((await (await request.get(start + end, { headers })).json()).request.body).toContain('{"missed":true}');

  await button(rows(page).filter({ hasText: 'Backfill' }), 'Revoke').click();
  await button(page.getByRole('dialog'), 'Revoke').click();
  await expect(page.getByText('No API keys')).toBeVisible();
  expect((await request.get(start + end, { headers })).status()).toBe(401);
});

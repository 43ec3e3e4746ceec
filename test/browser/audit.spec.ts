import { tokenFor } from '../support/api.js';
import { answer } from '../support/receiver.js';
import { button, expect, test } from './fixtures.js';

test('an auditor filters the timeline, follows a delivery and goes back in time', async ({
  page,
  context,
  service,
  workspace,
  receiver,
}) => {
  const webhook = await workspace.addWebhook(`${receiver.url}/private-path`);
  receiver.respond(answer(500));
  await workspace.deliver();
  await workspace.user.post(`${webhook.path}/rotate-secret`).expect(200);
  await workspace.setPlan('free').expect(200);
  const { token } = await tokenFor(service, 'auditor');

  await page.goto(`${service.url}/audit`);
  const field = page.getByLabel('Auditor’s token');
  for (const [wrong, why] of [
    ['nönsense 日本', 'This token is unknown or has been revoked.'],
    [(await tokenFor(service, 'publisher')).token, 'This is not an auditor’s token.'],
  ]) {
    await field.fill(wrong);
    await field.press('Enter');
    await expect(field).toHaveAccessibleDescription(why);
  }
  await field.fill(` ${token} `);
  await field.press('Enter');

  const entries = page.locator('summary strong');
  await page.getByLabel('Workspace').fill(workspace.id);
  await page.getByLabel('Webhook ID').fill(webhook.id);
  await page.getByLabel('Area').selectOption('Configuration');
  await button(page, 'Show').click();
  await expect(entries).toHaveText(['WebhookDisabled', 'SecretRotated', 'WebhookCreated']);
  await page.getByLabel('Area').selectOption('All');
  await page.getByLabel('Type').selectOption('DeliveryFailed');
  await button(page, 'Show').click();
  await expect(entries).toHaveText(['DeliveryFailed']);

  await entries.click();
  await button(page, 'Explain this delivery').click();
  await expect(page.getByRole('dialog')).toContainText(/Secret generation1.*HTTP500.*Your server reported an error/);
  await button(page, 'Close').click();

  const card = page.getByRole('article');
  await button(page, 'Workspace at this moment').click();
  await expect(page.getByText('Creator Pro · 1 of 5')).toBeVisible();
  await expect(card).toContainText(/Active.*Secret generation1/);
  await page.getByLabel('Moment').fill('');
  await button(page, 'Show').click();
  await expect(card).toContainText(/Disabled by the plan change to Creator Free.*Secret generation2/);
  expect(await page.content()).not.toContain('private-path');
  await page.getByLabel('Moment').fill('2020-01-01T12:00');
  await button(page, 'Show').click();
  await expect(page.getByText('Nothing had happened')).toBeVisible();
  expect(new URL(page.url()).searchParams.get('at')).toBe('2020-01-01T11:00:00.000Z');

  const kept = [page.url(), await context.storageState(), await page.evaluate(() => ({ ...sessionStorage }))];
  expect(JSON.stringify(kept)).not.toContain(token);
  await button(page, 'Sign out').click();
  await expect(field).toBeEmpty();
});

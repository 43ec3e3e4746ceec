import type { Locator } from '@playwright/test';
import { answer } from '../support/receiver.js';
import { button, enter, expect, link, rows, test } from './fixtures.js';

test('options are set in the form, take effect, and survive an edit', async ({ page, workspace, receiver }) => {
  await workspace.addWebhook(receiver.url);
  await enter(page, workspace);
  const dialog = page.getByRole('dialog');
  await button(page, 'Edit').click();
  await dialog.getByText('More options').click();
  await dialog.getByLabel('Automatic retries').check();
  await dialog.getByLabel('Wait before attempt 2').selectOption('30 minutes');
  await dialog.getByLabel('Standard Webhooks headers').check();
  await dialog.getByLabel('Rate limit').fill('2,5');
  await button(dialog, 'Add header').click();
  await dialog.getByLabel('Header name').fill('Host');
  await dialog.getByLabel('Header value').fill('Bearer 0123456789');
  await button(dialog, 'Save').click();
  await expect(dialog.getByLabel('Rate limit')).toHaveAccessibleDescription(/whole number/);
  await dialog.getByLabel('Rate limit').fill('25');
  await button(dialog, 'Save').click();
  await expect(dialog.getByRole('alert')).toHaveText('“Host” is set by the service and cannot be replaced.');
  await dialog.getByLabel('Header name').fill('Authorization');
  await button(dialog, 'Save').click();
  await expect(page.getByRole('article')).toContainText(
    'Retries after 30 minutes · Standard Webhooks headers · 1 custom header · At most 25 a second',
  );

  await button(page, 'Edit').click();
  await expect(dialog.getByLabel('Header value')).toBeEmpty();
  await button(dialog, 'Add header').click();
  await dialog.getByLabel('Header name').last().fill('X-Tenant');
  await dialog.getByLabel('Header value').last().fill('north');
  await button(dialog, 'Save').click();
  await expect(page.getByRole('article')).toContainText('2 custom headers');
  receiver.respond(answer(503));
  const [{ next_retry_at }] = await workspace.deliver();
  expect(receiver.requests[0].headers).toMatchObject({
    authorization: 'Bearer 0123456789',
    'x-tenant': 'north',
    'webhook-signature': expect.stringMatching(/^v1,/),
  });

  await link(page, 'Deliveries').click();
  await expect(rows(page).getByText('Next retry:').locator('time')).toHaveAttribute('datetime', next_retry_at);
  await rows(page).click();
  await expect(page.getByRole('region', { name: 'Delivery details' })).toContainText('authorization********');
});

test('a card shows its health, and which plan change turned it off and on', async ({ page, workspace, receiver }) => {
  await workspace.addWebhook(receiver.url);
  await Promise.all([1, 2, 3].map(() => workspace.deliver()));
  receiver.respond(answer(500));
  await workspace.deliver();
  await enter(page, workspace);
  const card = page.getByRole('article');
  await expect(card.getByRole('definition')).toHaveText(['4', '75%', /^[\d.]+\sm?s$/]);
  await expect(card.getByRole('img', { name: 'Last 24 hours: 3 delivered, 1 failed' })).toBeVisible();

  // The form was opened before the downgrade, and saving it must not try to undo that.
  await button(card, 'Edit').click();
  await workspace.setPlan('free').expect(200);
  await page.getByLabel('Description').fill('Shop');
  await button(page, 'Save').click();
  await expect(card).toContainText('Disabled by the plan change to Creator Free');
  await expect(page.getByText('Webhooks are available from Creator Pro.')).toBeVisible();
  await button(card, 'Test').click();
  await expect(page.getByText('This webhook is disabled. Enable it first')).toBeVisible();
  await workspace.setPlan('enterprise', { webhook_limit: 1 }).expect(200);
  await page.reload();
  await expect(card).toContainText('Enabled again by the plan change to Enterprise');
  await expect(button(page, '+ New Webhook')).toBeDisabled();

  await link(page, 'History').click();
  await expect(page.locator('.timeline > li')).toHaveText([
    /^Enabledby the plan change to Enterprise/,
    /^Editedby user-1.*DescriptionShop$/,
    /^Disabledby the plan change to Creator Free/,
    /^Createdby user-1/,
  ]);
  await button(page, 'Delete webhook').click();
  await expect(page.getByText('No webhooks yet')).toBeVisible();
  await button(page, 'Close').click();
  await expect(button(page, 'Undo')).toHaveCount(0);
  await page.goBack();
  await expect(page.getByText('This webhook does not exist, or has been deleted')).toBeVisible();
});

test('the keyboard alone creates and tests a webhook, and reads the delivery', async ({
  page,
  workspace,
  receiver,
}) => {
  const { keyboard } = page;
  async function press(key: string, target: Locator) {
    for (let steps = 0; steps < 40 && !(await target.evaluate((node) => node.matches(':focus'))); steps++) {
      await keyboard.press('Tab');
    }
    await expect(target).toBeFocused();
    await keyboard.press(key);
  }
  await enter(page, workspace);
  await press('Enter', button(page, '+ New Webhook'));
  await expect(page.getByLabel('Target URL')).toBeFocused();
  await keyboard.type(receiver.url);
  await press('Space', page.getByLabel('page.published'));
  await press('Enter', button(page, 'Create webhook'));
  await expect(page.getByLabel('Signing secret – visible only now')).toBeFocused();
  await press('Enter', button(page, 'Done'));
  await expect(button(page, '+ New Webhook')).toBeFocused();

  await press('Enter', button(page, 'Test'));
  await press('Enter', link(page, 'Deliveries'));
  await page.setViewportSize({ width: 360, height: 780 });
  await press('Enter', button(page, 'webhook.test'));
  await expect(page.getByRole('region', { name: 'Delivery details' })).toBeFocused();
  await keyboard.press('Escape');
  await expect(button(page, 'webhook.test')).toBeFocused();
});

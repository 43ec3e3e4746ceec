import { createHmac } from 'node:crypto';
import { answer } from '../support/receiver.js';
import { button, enter, expect, link, rows, test } from './fixtures.js';

/** The help page's labels and messages, in English and in German. */
const LABELS = {
  free: ['Webhooks are available from Creator Pro.', 'Webhooks sind ab Creator Pro verfügbar.'],
  new: ['+ New Webhook', '+ Neuer Webhook'],
  url: ['Target URL (https://…)', 'Ziel-URL (https://…)'],
  notHttps: ['must start with https://', 'muss mit https:// beginnen'],
  noEvent: ['Choose at least one event.', 'Wähle mindestens ein Event.'],
  selectAll: ['Select all', 'Alle auswählen'],
  deselectAll: ['Deselect all', 'Alle abwählen'],
  description: ['Description', 'Beschreibung'],
  tooLong: ['can be 255 characters at most', 'darf höchstens 255 Zeichen'],
  active: ['Active', 'Aktiv'],
  disabled: ['Disabled', 'Deaktiviert'],
  notKept: ['are not kept for it', 'nicht für ihn aufbewahrt'],
  create: ['Create webhook', 'Webhook erstellen'],
  done: ['Done', 'Fertig'],
  secret: ['Signing secret – visible only now', 'Signing-Secret – nur jetzt sichtbar'],
  delivered: ['Delivered successfully', 'Erfolgreich zugestellt'],
  notDelivered: ['Not delivered', 'Nicht zugestellt'],
  noResponse: ['no response', 'keine Antwort'],
  edit: ['Edit', 'Bearbeiten'],
  save: ['Save', 'Speichern'],
  replace: ['Replace secret', 'Secret ersetzen'],
  delete: ['Delete webhook', 'Webhook löschen'],
  undo: ['Undo', 'Rückgängig'],
  deliveries: ['Deliveries', 'Zustellungen'],
  all: ['All Deliveries', 'Alle Zustellungen'],
  statuses: [
    ['All', 'Success (2xx)', 'Client error (4xx)', 'Server error (5xx)', 'Failed'],
    ['Alle', 'Erfolg (2xx)', 'Client-Fehler (4xx)', 'Server-Fehler (5xx)', 'Fehlgeschlagen'],
  ],
  retry: ['↺ Retry', '↺ Erneut'],
  recovered: ['Recovered', 'Wiederhergestellt'],
  stillFailing: ['Still failing', 'Weiterhin fehlgeschlagen'],
  exhausted: [
    'Not redelivered: this event has already failed 3 times, no more attempts are possible. You will find it under ‘Dead Letters’.',
    'Nicht erneut zugestellt: Dieses Ereignis wurde schon 3-mal ohne Erfolg zugestellt, mehr Versuche sind nicht möglich. Du findest es unter „Dead Letters“.',
  ],
  alreadyDelivered: [
    'Not redelivered: this event has since been delivered successfully.',
    'Nicht erneut zugestellt: Dieses Ereignis wurde inzwischen erfolgreich zugestellt.',
  ],
  verification: ['Verification', 'Verifikation'],
  loadKit: ['Load kit', 'Kit laden'],
  tolerance: ['300 seconds', '300 Sekunden'],
  deliveryId: ['Delivery ID', 'Delivery-ID'],
  signature: ['Signature', 'Signatur'],
  body: ['Raw request body', 'Roher Request-Body'],
  verify: ['Verify signature', 'Signatur prüfen'],
  valid: ['Signature valid', 'Signatur gültig'],
  invalid: ['Signature invalid', 'Signatur ungültig'],
};

const isSignedWith = (secret: string, { headers, body }: any) =>
  headers['x-linkharbor-signature'] ===
  `sha256=${createHmac('sha256', secret)
    .update(`${headers['x-linkharbor-timestamp']}.${headers['x-linkharbor-delivery-id']}.${body}`)
    .digest('hex')}`;

for (const [column, locale] of ['en-US', 'de-DE'].entries()) {
  const l: any = Object.fromEntries(Object.entries(LABELS).map(([name, texts]) => [name, texts[column]]));

  test.describe(`in a browser set to ${locale}`, () => {
    test.use({ locale, permissions: ['clipboard-read', 'clipboard-write'] });

    test('Creator Free says where webhooks begin', async ({ page, workspace }) => {
      await workspace.setPlan('free').expect(200);
      await enter(page, workspace);
      await expect(page.getByText(l.free)).toBeVisible();
      await expect(button(page, l.new)).toHaveCount(0);
    });

    test('an owner creates, tests, rotates, disables and deletes a webhook', async ({ page, workspace, receiver }) => {
      await enter(page, workspace);
      const [dialog, card] = [page.getByRole('dialog'), page.getByRole('article')];
      const [url, description] = [dialog.getByLabel(l.url), dialog.getByLabel(l.description)];
      await button(page, l.new).click();

      await url.fill(receiver.url.replace('https', 'http'));
      await button(dialog, l.create).click();
      await expect(dialog.getByText(l.noEvent)).toBeVisible();
      const pages = dialog.getByRole('group', { name: 'Pages' });
      await button(pages, l.selectAll).click();
      await expect(dialog.getByRole('checkbox', { checked: true })).toHaveCount(5);
      await button(pages, l.deselectAll).click();
      await dialog.getByLabel('page.published').check();
      await button(dialog, l.create).click();
      await expect(url).toHaveAccessibleDescription(new RegExp(l.notHttps));
      await expect(url).toBeFocused();
      await url.fill(` ${receiver.url}/hook `);
      await description.fill('x'.repeat(256));
      await button(dialog, l.create).click();
      await expect(description).toHaveAccessibleDescription(new RegExp(l.tooLong));
      await description.fill('<b>Shop</b>');
      await button(dialog, l.create).click();

      const secret = await dialog.getByLabel(l.secret).inputValue();
      expect(secret).toMatch(/^[0-9a-f]{32}$/);
      await expect(dialog.locator('[aria-current=step]')).toHaveText(l.done);
      await dialog.getByRole('button', { name: /Copy|Kopieren/ }).click();
      await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe(secret);
      await button(dialog, l.done).click();
      await expect(card).toContainText(`${receiver.url}/hook${l.active}<b>Shop</b>page.published`);
      await expect(page.getByText(/Creator Pro · 1 (of|von) 5/)).toBeVisible();
      expect(await page.content()).not.toContain(secret);

      receiver.respond(answer(201, 'thank you'));
      await button(card, 'Test').click();
      await expect(card).toContainText(l.delivered);
      await page.reload();
      await expect(card.getByRole('status')).toHaveText(new RegExp(`${l.delivered}HTTP 201[\\d.,]+\\sm?s.*thank you`));
      expect(isSignedWith(secret, receiver.requests[0])).toBe(true);

      await button(card, 'Secret ↺').click();
      await button(dialog, l.replace).click();
      const newSecret = await dialog.getByLabel(l.secret).inputValue();
      await button(dialog, l.done).click();
      receiver.respond((_, response) => response.destroy());
      await button(card, 'Test').click();
      await expect(card.getByRole('status')).toContainText(l.notDelivered + l.noResponse);
      expect([secret, newSecret].map((key) => isSignedWith(key, receiver.requests[1]))).toEqual([false, true]);

      await button(card, l.edit).click();
      await dialog.getByLabel(l.disabled).check();
      await expect(dialog).toContainText(l.notKept);
      await button(dialog, l.save).click();
      await expect(card).toContainText(new RegExp(`${l.disabled} (by|von) user-1`));

      await button(card, l.delete).click();
      await expect(card).toHaveCount(0);
      await button(page, l.undo).click();
      await expect(card).toContainText('<b>Shop</b>');
      await expect(button(page, l.undo)).toHaveCount(0);
    });

    test('failed deliveries are retried until they recover or are dead letters', async ({
      page,
      workspace,
      receiver,
    }) => {
      await workspace.addWebhook(receiver.url);
      receiver.respond(answer(500));
      const [[lost], [saved]] = [await workspace.deliver(), await workspace.deliver()];
      await enter(page, workspace);
      await link(page, l.deliveries).click();
      await expect(page.getByRole('tab')).toHaveText([l.all, 'Replays', 'Dead Letters']);
      await expect(page.getByLabel('Status').getByRole('option')).toHaveText(l.statuses);
      const retry = async (id: string) => {
        const retryButton = button(rows(page).filter({ hasText: id }), l.retry);
        await Promise.all([page.waitForResponse(/\/retry$/), retryButton.click()]);
      };

      await retry(lost.id);
      await retry(lost.id);
      await retry(lost.id);
      await expect(page.getByText(l.exhausted, { exact: true })).toBeVisible();
      receiver.respond(answer(200));
      await retry(saved.id);
      await expect(page.getByText(l.delivered)).toBeVisible();
      await retry(saved.id);
      await expect(page.getByText(l.alreadyDelivered, { exact: true })).toBeVisible();
      expect(receiver.requests).toHaveLength(5);

      await page.getByRole('tab', { name: 'Replays' }).click();
      await expect(rows(page).filter({ hasText: l.recovered })).toContainText(`${saved.id}2`);
      await expect(rows(page).filter({ hasText: l.stillFailing })).toContainText(`${lost.id}3`);
      await page.getByRole('tab', { name: 'Dead Letters' }).click();
      await expect(rows(page)).toHaveText([new RegExp(lost.id)]);
      await rows(page).click();
      await expect(page.getByRole('list', { name: /Attempts|Versuche/ }).getByRole('listitem')).toHaveCount(3);
      await expect(button(page, l.retry)).toHaveCount(0);
    });

    test('the kit shows no secret, and a received delivery verifies', async ({ page, workspace, receiver }) => {
      const { secret } = await workspace.addWebhook(receiver.url);
      await workspace.deliver({ name: 'é 日本' });
      const [{ headers, body }] = receiver.requests;
      await enter(page, workspace);
      await link(page, l.verification).click();

      await button(page, l.loadKit).click();
      const kit = page.locator('section', { hasText: 'Verification Kit' });
      for (const text of ['HMAC-SHA256', 'X-LinkHarbor-Signature', 'timestamp.delivery_id.body', l.tolerance]) {
        await expect(kit).toContainText(text);
      }
      await kit.getByRole('tab', { name: 'PHP' }).click();
      await expect(kit.getByRole('tabpanel')).toContainText('hash_hmac');
      expect(await page.content()).not.toContain(secret);

      await page.getByLabel(l.deliveryId).fill(`${headers['x-linkharbor-delivery-id']}`);
      await page.getByLabel('Timestamp').fill(`${headers['x-linkharbor-timestamp']}`);
      await page.getByLabel(l.signature, { exact: true }).fill(`${headers['x-linkharbor-signature']}`);
      await page.getByLabel(l.body).fill(`${body}`);
      await button(page, l.verify).click();
      await expect(page.getByText(l.valid, { exact: true })).toBeVisible();
      await page.getByLabel(l.body).fill(`${body}\n`);
      await button(page, l.verify).click();
      await expect(page.getByText(l.invalid, { exact: true })).toBeVisible();
    });
  });
}

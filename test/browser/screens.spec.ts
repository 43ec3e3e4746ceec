import type { Page } from '@playwright/test';
import { tokenFor } from '../support/api.js';
import { answer } from '../support/receiver.js';
import { button, enter, expect, expectAccessible, link, rows, test } from './fixtures.js';

const [DESKTOP, PHONE] = [
  { width: 1280, height: 860 },
  { width: 360, height: 780 },
];

/** Checks the screen in both themes and at both widths. With SCREENSHOTS=<folder>, it leaves four pictures there. */
async function inspect(page: Page, name: string) {
  await expect(page.locator('.skeleton')).toHaveCount(0);
  const looks = [
    { colorScheme: 'dark', size: PHONE, axe: true },
    { colorScheme: 'light', size: PHONE },
    { colorScheme: 'dark', size: DESKTOP },
    { colorScheme: 'light', size: DESKTOP, axe: true },
  ] as const;
  for (const look of looks) {
    await page.emulateMedia({ colorScheme: look.colorScheme });
    await page.setViewportSize(look.size);
    const overflowing = await page
      .locator('html, .card, .modal-body')
      .evaluateAll((boxes) => boxes.filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.className));
    expect.soft(overflowing, `${name} fits ${look.size.width} pixels`).toEqual([]);
    if ('axe' in look) await expectAccessible(page);
    const folder = process.env.SCREENSHOTS;
    const path = `${folder}/${name}-${look.colorScheme}-${look.size.width}.png`;
    if (folder) await page.screenshot({ path, fullPage: (await page.getByRole('dialog').count()) === 0 });
  }
}

// German has the longer labels.
test.use({ locale: 'de-DE' });

test('every screen is accessible and fits, light and dark, wide and narrow', async ({
  page,
  service,
  workspace,
  receiver,
}) => {
  test.slow();
  const dialog = page.getByRole('dialog');
  await enter(page, workspace, { return_url: 'https://app.example.com/settings' });
  await inspect(page, 'empty');

  await button(page, '+ Neuer Webhook').click();
  await button(dialog, 'Webhook erstellen').click();
  await inspect(page, 'form');
  await dialog.getByLabel('Ziel-URL').fill(receiver.url);
  await dialog.getByLabel('form.submitted').check();
  await dialog.getByLabel('Deaktiviert').check();
  await button(dialog, 'Webhook erstellen').click();
  await expect(dialog.getByLabel('nur jetzt sichtbar')).toBeVisible();
  await inspect(page, 'secret');

  const webhook = await workspace.addWebhook(`${receiver.url}/hooks/${'a1b2c3d4'.repeat(40)}?source=linkharbor`, {
    description: 'Veröffentlichungsbenachrichtigungen für das Warenwirtschaftssystem der Niederlassung',
    events: ['page.published', 'page.unpublished', 'page.updated', 'form.submitted'],
    auto_retry: {},
    standard_webhooks: true,
    headers: { Authorization: 'Bearer 0123456789' },
  });
  await workspace.deliver();
  receiver.respond(answer(503, `<html>${'<p>Service Unavailable</p>'.repeat(30)}</html>`, { 'retry-after': '30' }));
  const [dead] = await workspace.deliver({ values: { name: 'Müller', n: 42 } }, 'form.submitted');
  for (let retry = 0; retry < 2; retry++)
    await workspace.user.post(`${webhook.path}/deliveries/${dead.id}/retry`).expect(200);
  await workspace.user.post(`${webhook.path}/test`).expect(200);
  receiver.respond((_, response) => response.destroy());
  await workspace.deliver({}, 'page.unpublished');
  await page.reload();
  await expect(page.getByText('16,6 %')).toBeVisible();
  await inspect(page, 'list');

  await button(page, 'Secret ↺').first().click();
  await inspect(page, 'rotate');
  await button(dialog, 'Abbrechen').click();

  await link(page, 'Zustellungen').first().click();
  await button(rows(page).filter({ hasText: dead.id }), '↺ Erneut').click();
  await expect(page.getByText('Nicht erneut zugestellt')).toBeVisible();
  await inspect(page, 'deliveries');
  await button(page, 'Schließen').click();
  await button(page, 'Bearbeiten').click();
  await button(dialog, 'Header hinzufügen').click();
  await dialog.getByLabel('Ratenlimit').fill('10');
  await inspect(page, 'options');
  await button(dialog, 'Speichern').click();
  await button(page, 'Alle Fehlschläge wiederholen').click();
  await inspect(page, 'retry-all');
  await button(dialog, 'Starten').click();
  await expect(page.getByText('abgeschlossen.')).toBeVisible();
  await rows(page).filter({ hasText: dead.id }).click();
  await inspect(page, 'details');

  await page.getByRole('tab', { name: 'Replays' }).click();
  await inspect(page, 'replays');
  await page.getByRole('tab', { name: 'Dead Letters' }).click();
  await inspect(page, 'dead-letters');
  await link(page, 'Verifikation').click();
  await button(page, 'Kit laden').click();
  await button(page, 'Signatur prüfen').click();
  await expect(page.getByText('Signatur ungültig')).toBeVisible();
  await inspect(page, 'verification');
  await link(page, 'Verlauf').click();
  await expect(page.getByText('Bearbeitet')).toBeVisible();
  await inspect(page, 'history');
  await workspace.user.post(`${workspace.path}/api-keys`, { name: 'Nachholskript' }).expect(201);
  await link(page, 'API-Keys').click();
  await expect(rows(page)).toHaveCount(1);
  await inspect(page, 'api-keys');
  await page.getByRole('button', { name: 'Abmelden' }).click();
  await expect(page.getByText('Du bist abgemeldet')).toBeVisible();
  await inspect(page, 'signed-out');

  await link(page, 'Als Auditor anmelden').click();
  await page.getByLabel('Auditor-Token').fill((await tokenFor(service, 'auditor', workspace.id)).token);
  await inspect(page, 'audit-sign-in');
  await button(page, 'Anmelden').click();
  await page.locator('summary', { hasText: 'DeadLettered' }).click();
  await inspect(page, 'audit-timeline');
  await button(page, 'Diese Zustellung erklären').click();
  await expect(dialog).toContainText('Secret-Generation');
  await inspect(page, 'audit-chain');
  await page.keyboard.press('Escape');
  await button(page, 'Workspace zu diesem Zeitpunkt').click();
  await expect(page.getByRole('article')).toHaveCount(2);
  await inspect(page, 'audit-past');
});

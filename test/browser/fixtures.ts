import { AxeBuilder } from '@axe-core/playwright';
import { test as base, expect, type Page } from '@playwright/test';
import { openWorkspace, type Workspace } from '../support/api.js';
import { type Receiver, startReceiver } from '../support/receiver.js';
import { hasProductionStack, Service, storesOn } from '../support/service.js';

export { expect };

/** Chromium logs each refusal of the API. Those are the API's way to answer, and the tests look at what follows. */
const isApiRefusal = (text: string, url: string) => url.includes('/v1/') && /status of 4\d\d|net::ERR_/.test(text);

export const test = base.extend<{ workspace: Workspace; receiver: Receiver; cleanRun: void }, { service: Service }>({
  service: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const service = await Service.start(storesOn(hasProductionStack() ? 'production' : 'embedded'));
      await use(service);
      await service.close();
    },
    { scope: 'worker' },
  ],
  workspace: async ({ service }, use) => use(await openWorkspace(service)),
  // eslint-disable-next-line no-empty-pattern
  receiver: async ({}, use) => {
    const receiver = await startReceiver();
    await use(receiver);
    await receiver.close();
  },
  /** Fails a test on a console error, an exception, a breach of the content security policy or an outside request. */
  cleanRun: [
    async ({ context }, use) => {
      const faults: string[] = [];
      await context.addInitScript(() =>
        addEventListener('securitypolicyviolation', (event) => console.error(`CSP: ${event.violatedDirective}`)),
      );
      context.on('weberror', (error) => faults.push(String(error.error())));
      context.on('console', (message) => {
        const [text, { url }] = [message.text(), message.location()];
        if (message.type() === 'error' && !isApiRefusal(text, url)) faults.push(`${text} (${url})`);
      });
      context.on('request', (request) => {
        if (new URL(request.url()).hostname !== '127.0.0.1') faults.push(`Outside request: ${request.url()}`);
      });
      await use();
      expect(faults).toEqual([]);
    },
    { auto: true },
  ],
});

export async function signInLink(workspace: Workspace, rest = {}): Promise<string> {
  const body = { user_id: 'user-1', role: 'owner', ...rest };
  return (await workspace.admin.post(`${workspace.path}/sign-in-links`, body).expect(201)).body.url;
}

/** Follows a sign-in link, and gives the address of the workspace's pages. */
export async function enter(page: Page, workspace: Workspace, rest = {}): Promise<string> {
  await page.goto(await signInLink(workspace, rest));
  await expect(page.getByRole('heading', { name: 'Webhooks', exact: true })).toBeVisible();
  return page.url();
}

export const button = (within: Pick<Page, 'getByRole'>, name: string) =>
  within.getByRole('button', { name, exact: true });

export const link = (within: Pick<Page, 'getByRole'>, name: string) => within.getByRole('link', { name, exact: true });

export const rows = (page: Page) => page.locator('tbody tr');

export async function expectAccessible(page: Page): Promise<void> {
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
  const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
  expect
    .soft(serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`)))
    .toEqual([]);
}

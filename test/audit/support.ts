import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openLog } from '../../src/app/stores.js';
import { type EventLog, START, type Stored } from '../../src/log/event-log.js';
import { parseSettings } from '../../src/settings/settings.js';
import { type Client, openWorkspace } from '../support/api.js';
import { answer, startReceiver } from '../support/receiver.js';
import { type Env, runCli, type Service } from '../support/service.js';
import { forThisTest } from '../support/stacks.js';

export const DAY_MS = 86_400_000;

/** All pages of the history. */
export async function history(caller: Client, query: object = {}): Promise<any[]> {
  const events = [];
  for (let cursor = ''; cursor !== null;) {
    const { body } = await caller
      .get('/v1/audit/events')
      .query({ ...query, cursor })
      .expect(200);
    events.push(...body.data);
    cursor = body.next_cursor;
  }
  return events;
}

export const typesOf = (events: any[]) => events.map(({ type }) => type);

/** A path for a file that lives as long as the service does. */
export const fileOf = (service: Service, name: string) => join(service.env.DATA_DIR!, '..', `${randomUUID()}-${name}`);

/** Runs `audit` as an auditor does: with a URL and a token, and none of the service's settings. */
export const asAuditor = (url: string, token: string, ...args: string[]) =>
  runCli(['audit', ...args], { AUDIT_URL: url, AUDIT_TOKEN: token });

export const codesIn = (stdout: string) => [...new Set(stdout.match(/^[a-z_]+(?=: )/gm))];

/** Opens a log directly. The embedded one takes writes only while its service is stopped. */
export async function withLog<T>(env: Env, work: (log: EventLog) => Promise<T>): Promise<T> {
  const log = await openLog(parseSettings(env));
  try {
    return await work(log);
  } finally {
    await log.close();
  }
}

export async function eventsOf(log: EventLog): Promise<Stored<any>[]> {
  const events = [];
  for await (const batch of log.replay(START)) events.push(...batch);
  return events;
}

/** A workspace with two webhooks and one event, which one of them got and which is the other's dead letter. */
export async function eventfulWorkspace(service: Service, id?: string) {
  const [workspace, good, bad] = [
    await openWorkspace(service, { id }),
    await startReceiver(),
    await startReceiver({ handler: answer(500, 'response-text') }),
  ];
  const webhooks = [await workspace.addWebhook(`${good.url}/path`), await workspace.addWebhook(bad.url)];
  const [, failed] = await workspace.deliver({ name: 'payload-text' });
  for (let retries = 0; retries < 2; retries++) {
    await workspace.user.post(`${webhooks[1].path}/deliveries/${failed.id}/retry`).expect(200);
  }
  await Promise.all([good.close(), bad.close()]);
  return { ...workspace, webhooks, failed };
}

/** A directory for the current test. */
export function scratchDirectory(): string {
  const path = mkdtempSync(join(tmpdir(), 'linkharbor-test-'));
  return forThisTest({ path, close: () => rmSync(path, { recursive: true, force: true }) }).path;
}

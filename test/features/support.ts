import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import type { ServerResponse } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { openWorkspace } from '../support/api.js';
import { answer, type Handler, type Received } from '../support/receiver.js';
import type { Service } from '../support/service.js';
import { forThisTest, ownReceiver } from '../support/stacks.js';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** A workspace with one webhook, whose receiver gives this status until told otherwise. */
export async function webhookOn(service: Service, status = 200, options = {}) {
  const [workspace, receiver] = [await openWorkspace(service), await ownReceiver({ handler: answer(status) })];
  const webhook = await workspace.addWebhook(`${receiver.url}/hook/path-token`, options);
  const retry = (id: string) => workspace.user.post(`${webhook.path}/deliveries/${id}/retry`);
  const detail = async (id: string) => (await workspace.user.get(`${webhook.path}/deliveries/${id}`).expect(200)).body;

  /** Publishes `{n: 0}`, `{n: 1}` and so on, one after the other, and gives the finished deliveries. */
  async function deliver(count = 1) {
    const deliveries = [];
    for (let n = 0; n < count; n++) deliveries.push(...(await workspace.deliver({ n })));
    return deliveries;
  }
  return { workspace, user: workspace.user, receiver, webhook, retry, detail, deliver };
}

export const bodyOf = ({ body }: Received) => JSON.parse(body.toString());

/** A handler that answers nothing until `release`, and from then on answers at once. */
export function holding() {
  const held: ServerResponse[] = [];
  let released: number | undefined;
  const handler: Handler = (_, response) => (released ? response.writeHead(released).end() : held.push(response));
  const release = (status: number) => {
    released = status;
    for (const response of held) response.writeHead(status).end();
  };
  return { handler, release };
}

export function ownDirectory(): string {
  const path = mkdtempSync(join(tmpdir(), 'linkharbor-features-'));
  forThisTest({ close: () => rmSync(path, { recursive: true, force: true }) });
  return path;
}

/** `test`, or `test.skip` with a warning where the program is not installed. */
export function testWith(program: string) {
  if (spawnSync('sh', ['-c', 'command -v "$0"', program]).status === 0) return test;
  process.stderr.write(`\n*** SKIPPED: the tests that need ${program}, which is not on PATH. ***\n`);
  return test.skip;
}

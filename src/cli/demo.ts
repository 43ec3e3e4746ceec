import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { createSecureContext, rootCertificates } from 'node:tls';
import { startService } from '../app/service.js';
import { DEFAULT_CATALOG } from '../catalog/default-catalog.js';
import { startDemoReceivers } from '../demo/receivers.js';
import { DEMO_PATH, DemoTraffic } from '../demo/traffic.js';
import { ApiClient } from '../local/api-client.js';
import { LOCAL_NETWORK, localCertificate } from '../local/local-receiver.js';
import { parseSettings } from '../settings/settings.js';
import { stopOnSignal } from './signals.js';

const PUBLISH_EVERY_MS = 5000;

export async function demo(): Promise<void> {
  const directory = mkdtempSync(join(tmpdir(), 'linkharbor-demo-'));
  process.on('exit', () => rmSync(directory, { recursive: true, force: true }));
  const certificate = await localCertificate();
  const receivers = await startDemoReceivers(certificate, DEFAULT_CATALOG.brand);

  // Of the environment only PORT counts, so the demo cannot reach a real log or real views.
  const settings = parseSettings({
    PORT: process.env.PORT ?? '0',
    DATA_DIR: directory,
    ALLOWED_PRIVATE_NETWORKS: LOCAL_NETWORK,
    LOG_LEVEL: 'warn',
  });
  const service = await startService(settings, createSecureContext({ ca: [...rootCertificates, certificate.ca] }));
  stopOnSignal(() => service.stop());

  const { PUBLIC_URL: url, ADMIN_TOKEN: adminTokens } = service.settings;
  const traffic = new DemoTraffic(ApiClient.bearer(url, adminTokens[0] ?? ''));
  await traffic.fill(receivers);
  // An event that is refused, as it is during shutdown, only leaves a gap in the sample traffic.
  setInterval(() => void traffic.publish().catch(() => undefined), PUBLISH_EVERY_MS);

  console.log(`The demo is running, with a healthy, a flaky and a dead receiver. Ctrl+C ends it and deletes its data.

Open the dashboard (the link works once; press Enter for another):
  ${(await traffic.signInLink()).url}

Publish an event of your own:
  curl ${url}${DEMO_PATH}/events -H 'Authorization: Bearer ${await traffic.token('publisher')}' -H 'Content-Type: application/json' -d '{"event":"page.published","data":{"page_id":42}}'

See the history as an auditor at ${url}/audit, with this token:
  ${await traffic.token('auditor')}

Browse the API at ${url}/docs`);

  createInterface({ input: process.stdin }).on('line', () => {
    traffic.signInLink().then((link) => console.log(`  ${link.url}`), console.error);
  });
}

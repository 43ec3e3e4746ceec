import { randomBytes, randomUUID } from 'node:crypto';
import { openLog } from '../../src/app/stores.js';
import { openKeyring } from '../../src/keys/open-keyring.js';
import { emptySnapshot, fold } from '../../src/log/decider.js';
import { type EventLog, NO_STREAM } from '../../src/log/event-log.js';
import { serviceOrigin, stamp } from '../../src/log/origin.js';
import { notSent, publish, record } from '../../src/publications/delivery-decisions.js';
import { deliveryId, publicationStream, randomEventId } from '../../src/publications/ids.js';
import { publicationDecider } from '../../src/publications/publication.js';
import { type Environment, parseSettings } from '../../src/settings/settings.js';
import { type WorkspaceEvent, workspaceStream } from '../../src/workspaces/workspace-events.js';

const WORKSPACES = 20;
const AT_ONCE = 2000;
const EVENT = 'page.published';

/** Writes a log of at least this many events, three for each delivery, and gives their number. */
export async function fill(env: Environment, wanted: number): Promise<number> {
  const settings = parseSettings(env);
  const log = await openLog(settings);
  const keyring = await openKeyring(log, settings.MASTER_KEY!);
  const webhooks: string[] = [];
  for (let place = 0; place < WORKSPACES; place++) {
    webhooks.push(await openWorkspace(log, `ws-${place}`, keyring.sealSecret(randomBytes(16).toString('hex'))));
  }
  const deliveries = Math.ceil((wanted - 2 * WORKSPACES) / 3);
  for (let done = 0; done < deliveries; done += AT_ONCE) {
    const places = Array.from({ length: Math.min(AT_ONCE, deliveries - done) }, (_, at) => at % WORKSPACES);
    await Promise.all(places.map((place) => deliver(log, `ws-${place}`, webhooks[place])));
  }
  // As after a clean stop, the service has nothing to look through when it starts.
  for (const mark of ['dispatcher', 'erasure']) await log.saveMark(mark, await log.head());
  await log.close();
  return 2 * WORKSPACES + 3 * deliveries;
}

async function openWorkspace(log: EventLog, workspace: string, sealed_secret: string): Promise<string> {
  const webhook_id = randomUUID();
  const options = { description: '', auto_retry: null, standard_webhooks: false, headers: [], rate_limit_per_s: null };
  const webhook = { webhook_id, url: 'https://127.0.0.1/hook', events: [EVENT], ...options, sealed_secret };
  const events: WorkspaceEvent[] = [
    { type: 'PlanUpgraded', data: { plan: 'pro', webhook_limit: 5, decided_at: Date.now() } },
    { type: 'WebhookCreated', data: { ...webhook, status: 'active' } },
  ];
  await log.append(workspaceStream(workspace), NO_STREAM, stamp(events, serviceOrigin(workspace), Date.now()));
  return webhook_id;
}

/** Neither command reads a payload, so a few bytes stand in for it. */
function deliver(log: EventLog, workspace: string, webhook: string): Promise<void> {
  const [event_id, now, bytes] = [randomEventId(), Date.now(), randomBytes(160)];
  const origin = { workspace, actor: { type: 'token', id: 'admin' } as const, request: randomUUID() };
  const payload = { payload_bytes: 1024, payload_digest: bytes.toString('hex', 0, 32) };
  const published = { event_id, event: EVENT, webhook_ids: [webhook], ...payload };
  const started = stamp(publish(publicationDecider.initial, published, bytes, [1]), origin, now);
  const { state } = fold(publicationDecider, emptySnapshot(publicationDecider.initial), started);
  const report = {
    ...notSent('no_turn'),
    error: undefined,
    http_status: 200,
    sealed_response: bytes.toString('base64'),
  };
  const result = record(state, { id: deliveryId(event_id, 0, 1), claim: 1, report }, now);
  return log.append(publicationStream(event_id), NO_STREAM, [
    ...started,
    ...stamp(result, serviceOrigin(workspace), now),
  ]);
}

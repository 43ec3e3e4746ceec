// Publishes events from an outbox table, so that each goes out if, and only if, its transaction commits.
//   WEBHOOKS_URL=http://127.0.0.1:3000 PUBLISHER_TOKEN=... node examples/outbox.js app.db
import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'better-sqlite3';

const { WEBHOOKS_URL, PUBLISHER_TOKEN } = process.env;
const [file] = process.argv.slice(2);
if (!WEBHOOKS_URL || !PUBLISHER_TOKEN || !file)
  throw new Error('Set WEBHOOKS_URL and PUBLISHER_TOKEN, and name a database file.');

// The application inserts (workspace, event, data) in the transaction that makes the change.
// The key is random: an idempotency key never expires, and a row id can come round again after a restore.
const db = new Database(file);
db.exec(`CREATE TABLE IF NOT EXISTS outbox (
  id INTEGER PRIMARY KEY,
  key TEXT NOT NULL DEFAULT (hex(randomblob(16))),
  workspace TEXT NOT NULL,
  event TEXT NOT NULL,
  data TEXT NOT NULL CHECK (json_valid(data)),
  not_before INTEGER NOT NULL DEFAULT 0,
  refused TEXT
)`);
const due = db.prepare('SELECT * FROM outbox WHERE refused IS NULL AND not_before <= unixepoch() ORDER BY id LIMIT 32');
const remove = db.prepare('DELETE FROM outbox WHERE id = ?');
const postpone = db.prepare('UPDATE outbox SET not_before = unixepoch() + ? WHERE id = ?');
const setAside = db.prepare('UPDATE outbox SET refused = ? WHERE id = ?');

/** What is wrong with the event itself will still be wrong tomorrow. Anything else is tried again. */
const FINAL = [400, 409, 410, 413, 422];

async function relay({ id, key, workspace, event, data }) {
  try {
    const response = await fetch(`${WEBHOOKS_URL}/v1/workspaces/${encodeURIComponent(workspace)}/events`, {
      method: 'POST',
      headers: {
        authorization: `Bearer ${PUBLISHER_TOKEN}`,
        'content-type': 'application/json',
        'idempotency-key': key,
      },
      // `data` stays text: parsing it would round large numbers.
      body: `{"event":${JSON.stringify(event)},"data":${data}}`,
      signal: AbortSignal.timeout(15_000),
    });
    const { detail, retry_after } = await response.json();
    if (response.status === 202) return remove.run(id);
    console.error(`Row ${id}: ${detail}`);
    if (FINAL.includes(response.status)) setAside.run(detail, id);
    else postpone.run(retry_after ?? 5, id);
  } catch (error) {
    // The event may have been taken all the same. The key makes sending it again harmless.
    console.error(`Row ${id}: ${error.cause?.message ?? error.message}`);
    postpone.run(2, id);
  }
}

console.log('Relaying.');
for (;;) {
  const rows = due.all();
  await (rows.length > 0 ? Promise.all(rows.map(relay)) : sleep(250));
}

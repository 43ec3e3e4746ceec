import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { SHOWN } from '../../src/audit/disclosure.js';
import { openExport } from '../../src/audit/export/export-reader.js';
import { Exporter } from '../../src/audit/export/exporter.js';
import { Redactor } from '../../src/audit/redactor.js';
import { Invariants } from '../../src/audit/verify/invariants.js';
import { Refusal } from '../../src/basics/refusal.js';
import { erasePayload, expirePayload } from '../../src/erasure/erasure-decisions.js';
import { Keyring } from '../../src/keys/keyring.js';
import { emptySnapshot, fold } from '../../src/log/decider.js';
import { NO_STREAM, type Stored } from '../../src/log/event-log.js';
import { serviceOrigin, stamp } from '../../src/log/origin.js';
import { claim, notSent, publish, record } from '../../src/publications/delivery-decisions.js';
import { randomEventId } from '../../src/publications/ids.js';
import { claimsOf, hasPending, type Publication, publicationDecider } from '../../src/publications/publication.js';
import { retryByHand, retryOnSchedule } from '../../src/publications/retry-decisions.js';
import { ALERTS_WORKSPACE } from '../../src/workspaces/workspace-events.js';
import { scratchDirectory, withLog } from './support.js';

const SEEDED = { seed: 7, numRuns: 200 };
const keyring = new Keyring(Buffer.alloc(32, 1));
const redactor = new Redactor(keyring);

const ACTIONS = ['claim', 'succeed', 'fail', 'fail', 'fail, retry later', 'retry', 'retry', 'due', 'erase', 'expire'];
const actions = fc.array(fc.tuple(fc.nat(1), fc.nat(1), fc.constantFrom(...ACTIONS)), { maxLength: 80, size: 'max' });

function decide(state: Publication, place: number, action: string, now: number) {
  const delivery = state.chains[place].at(-1)!;
  const [id, claims] = [delivery.facts.delivery_id, claimsOf(delivery)];
  const success = { ...notSent('no_turn'), http_status: 200, error: undefined };
  const end = (report: any) => record(state, { id, claim: claims, report }, now);
  if (action === 'claim') return claim(state, { id, claimsSeen: claims, webhookRevision: 0 }, now);
  if (action === 'succeed') return claims > 0 ? end(success) : [];
  if (action === 'retry') return retryByHand(state, delivery, now);
  if (action === 'due') return retryOnSchedule(state, { id, cancel: undefined }, now);
  if (action === 'erase') return place === 0 ? erasePayload(state, 'request') : [];
  if (action === 'expire') return expirePayload(state, 30, now);
  return end(notSent('no_turn', action === 'fail' ? undefined : 5));
}

/** The feed that the real deciders write for two events with two webhooks each. */
function play(script: [number, number, string][], watch = (_before: Publication, _events: any[], _now: number) => {}) {
  const feed: Stored[] = [];
  const streams = [0, 1].map(() => ({ id: randomEventId(), snapshot: emptySnapshot(publicationDecider.initial) }));
  const append = (stream: (typeof streams)[number], decided: any[], now: number) => {
    watch(stream.snapshot.state, decided, now);
    for (const event of stamp(decided, serviceOrigin(ALERTS_WORKSPACE), now)) {
      const { revision } = (stream.snapshot = fold(publicationDecider, stream.snapshot, [event]));
      if (event.type !== 'Payload')
        feed.push({ ...event, stream: `event-${stream.id}`, revision, position: feed.length });
    }
  };
  for (const stream of streams) {
    const published = {
      event_id: stream.id,
      event: 'e',
      webhook_ids: ['a', 'b'],
      payload_bytes: 0,
      payload_digest: '',
    };
    append(stream, publish(stream.snapshot.state, published, Buffer.alloc(0), [0]), 0);
  }
  script.forEach(([which, place, action], step) => {
    try {
      append(streams[which], decide(streams[which].snapshot.state, place, action, step + 1), step + 1);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
    }
  });
  return feed;
}

/** With room for one stream in memory, so that every state passes through the temporary file. */
function findingsIn(feed: Stored[], partial = false): string[] {
  const findings: string[] = [];
  const invariants = new Invariants(partial, (code) => findings.push(code), 1);
  for (const event of feed) invariants.check(redactor.present(event));
  invariants.end();
  return findings;
}

test('whatever the deciders allow has no findings, as a whole and in any period', () => {
  fc.assert(
    fc.property(actions, fc.nat(40), fc.nat(60), (script, from, length) => {
      const feed = play(script);
      const period = feed.filter(({ meta }) => meta.at >= from && meta.at <= from + length);
      expect([findingsIn(feed), findingsIn(period, true)]).toEqual([[], []]);
    }),
    SEEDED,
  );
});

test('an event that is repeated, or missing before the end of its stream, is found', () => {
  fc.assert(
    fc.property(actions, fc.nat(), (script, pick) => {
      const feed = play(script);
      const at = pick % feed.length;
      expect(findingsIn([...feed, feed[at]])).toContain('broken_sequence');
      fc.pre(feed.findLast(({ stream }) => stream === feed[at].stream) !== feed[at]);
      expect(findingsIn(feed.toSpliced(at, 1))).toContain('broken_sequence');
    }),
    SEEDED,
  );
});

test('a payload is erased once, and by retention only when it is old and nothing is left to send', () => {
  let expiries = 0;
  fc.assert(
    fc.property(actions, (script) => {
      play(script, (before, [event], now) => {
        if (event?.type === 'PayloadErased') expect(before.erased).toBe(false);
        if (event?.data.reason !== 'retention') return;
        expiries++;
        expect([now >= 30, hasPending(before)]).toEqual([true, false]);
        expect(before.chains.flat().filter(({ retryAt }) => retryAt !== null)).toEqual([]);
      });
    }),
    SEEDED,
  );
  expect(expiries).toBeGreaterThan(0);
});

test('an export reads the same however it is cut into pieces, and no character can change unnoticed', async () => {
  const text = await withLog({ DATA_DIR: scratchDirectory() }, async (log) => {
    const events = [{ type: 'UserAccessRevoked', data: { user_id: 'é\u2028"' } }];
    await log.append('workspace-a', NO_STREAM, stamp([...events, ...events], serviceOrigin('a'), 1));
    let whole = '';
    for await (const piece of await new Exporter(log, keyring).open({ workspace: null })) whole += piece;
    return whole;
  });
  const isSound = async (content: string, cut: number) => {
    async function* pieces() {
      yield* [content.slice(0, cut), content.slice(cut)];
    }
    let [faults, events] = [0, 0];
    const opened = await openExport(pieces(), 'it', () => faults++).catch(() => undefined);
    for await (const piece of opened?.pieces ?? []) events += piece.events.length;
    return faults === 0 && events === 2;
  };

  await fc.assert(
    fc.asyncProperty(fc.nat(text.length - 2), fc.constantFrom(...'0a"{, \n'), async (at, character) => {
      fc.pre(text[at] !== character);
      expect(await isSound(text, at)).toBe(true);
      expect(await isSound(text.slice(0, at) + character + text.slice(at + 1), at)).toBe(false);
    }),
    { ...SEEDED, numRuns: 1000 },
  );
});

test('the docs list every event type with the fields that auditors see', () => {
  const page = readFileSync(new URL('../../docs/auditing.md', import.meta.url), 'utf8');
  const rows = page.slice(page.indexOf('## Event types')).matchAll(/^\| `([A-Z]\w+)` +\|([^|]*)\|/gm);
  const documented = Array.from(rows, ([, type, fields]) => [type, (fields.match(/\w+(?=`)/g) ?? []).sort()]);
  const actual = Array.from(SHOWN, ([type, shown]) => [type, shown.map(([field]) => field).sort()]);

  expect(Object.fromEntries(documented)).toEqual(Object.fromEntries(actual));
});

test('every event type that the source declares has its rules', () => {
  const source = new URL('../../src/', import.meta.url);
  const declared = readdirSync(source, { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.ts'))
    .flatMap((file) => readFileSync(new URL(file, source), 'utf8').match(/(?<=(?:Fact|OfWebhook)<\s*')\w+/g) ?? []);

  expect(new Set(declared)).toEqual(new Set([...SHOWN.keys(), 'Payload', 'DataKeyWrapped']));
});

import { setTimeout as sleep } from 'node:timers/promises';
import { Pool } from 'undici';
import { payloads } from './payload.js';
import { post } from './post.js';
import type { Receiver } from './receiver.js';
import { progress } from './report.js';
import { EVENT, type System, type Workspace } from './system.js';
import type { Answer, Tally } from './tally.js';

const PUBLISHERS = 64;
const MOST_OUTSTANDING = 4000;
/** Bounds a load that is given in seconds. No sender comes near it. */
const MOST_DELIVERIES_PER_SECOND = 200_000;

/** A load ends after `events`, after `seconds` or at `signal`, whichever is first. */
export interface Workload {
  /** They take turns, and all have the same number of hooks. */
  workspaces: Workspace[];
  events?: number;
  seconds?: number;
  signal?: AbortSignal;
  /** Publishes at this pace, whatever the answers, and notes latencies. Otherwise as fast as it can. */
  perSecond?: number;
  /** Publishers pause while this many deliveries have not arrived. */
  outstanding?: number;
  event?: string;
  payloadBytes?: number;
  idempotencyKeys?: boolean;
  /** Events in each request, through the batch route. */
  batch?: number;
  answer?: Answer;
}

const pools = new WeakMap<Workspace[], Pool>();

/** Publishers keep their connections from round to round, since a busy Node process is slow to accept new ones. */
function poolFor(system: System, workspaces: Workspace[]): Pool {
  const pool = pools.get(workspaces) ?? new Pool(system.url, { connections: PUBLISHERS, headersTimeout: 60_000 });
  pools.set(workspaces, pool);
  return pool;
}

/** Starts publishing. `published` resolves when the last request has its answer; deliveries may still be to come. */
export function startLoad(
  system: System,
  receiver: Receiver,
  load: Workload,
): { tally: Tally; published: Promise<void> } {
  const { workspaces, seconds, perSecond, batch, event = EVENT, outstanding = MOST_OUTSTANDING } = load;
  const fanOut = workspaces[0]!.hooks.length;
  const events = load.events ?? Math.ceil(seconds! * (perSecond ?? MOST_DELIVERIES_PER_SECOND / fanOut));
  const tally = receiver.newTally(events, fanOut, load.answer);
  const unanswered = () => system.unanswered?.() ?? 0;
  const unansweredBefore = unanswered();
  tally.abandoned = () => unanswered() - unansweredBefore;
  const data = payloads(tally.id, load.payloadBytes ?? 1024);
  const pool = poolFor(system, workspaces);
  const headers = ['authorization', `Bearer ${system.token}`, 'content-type', 'application/json'];
  const workspaceOf = (number: number) => workspaces[number % workspaces.length]!.id;
  const startedAt = performance.now();
  const endsAt = startedAt + (seconds ?? Infinity) * 1000;
  let next = 0;

  const goesOn = () => next < events && performance.now() < endsAt && !load.signal?.aborted;

  function singleRequest(number: number) {
    return {
      path: `/v1/workspaces/${workspaceOf(number)}/events`,
      headers: load.idempotencyKeys ? [...headers, 'idempotency-key', `key-${tally.id}-${number}`] : headers,
      body: `{"event":"${event}","data":${data(number)}}`,
    };
  }

  function batchRequest(first: number, length: number) {
    const item = (number: number) => `{"workspace":"${workspaceOf(number)}","event":"${event}","data":${data(number)}}`;
    const items = Array.from({ length }, (_, place) => item(first + place));
    return { path: '/v1/events/batch', headers, body: `{"events":[${items.join()}]}` };
  }

  async function publishNext(): Promise<void> {
    const [first, count] = [next, Math.min(batch ?? 1, events - next)];
    const request = batch ? batchRequest(first, count) : singleRequest(first);
    next += count;
    tally.expected += count * fanOut;
    const { status, text } = await post(pool, request, 202);
    if (status === 202) return;
    if (![207, 429, 503].includes(status)) throw new Error(`${system.name} answered ${status}: ${text}`);
    const answers = status === 207 ? JSON.parse(text).data : Array(count).fill(JSON.parse(text));
    for (const [place, { code, detail }] of answers.entries()) {
      if (code === undefined) continue;
      if (tally.refused === 0) progress(`${system.name} began to refuse events with ${code}: ${detail}`);
      tally.refuse(first + place);
    }
    await sleep(1000);
  }

  async function flatOut(): Promise<void> {
    const most = Math.max(0, outstanding - (batch ?? 1) * fanOut);
    while (goesOn()) {
      if (tally.outstanding <= most) await publishNext();
      else if (!(await tally.downTo(most))) return;
    }
  }

  async function paced(intervalMs: number): Promise<void> {
    const requests = [];
    while (goesOn()) {
      tally.sentAt.push(performance.now());
      requests.push(publishNext());
      await sleep(Math.max(0, startedAt + next * intervalMs - performance.now()));
    }
    await Promise.all(requests);
  }

  const publishing = perSecond ? paced(1000 / perSecond) : Promise.all(Array.from({ length: PUBLISHERS }, flatOut));
  return { tally, published: publishing.then(() => undefined) };
}

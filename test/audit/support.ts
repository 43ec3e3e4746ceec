import type { Client } from '../support/api.js';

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

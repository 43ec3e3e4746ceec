import type { Response } from 'supertest';
import type { Client } from '../../support/api.js';

/** For supertest's `expect`: a problem document with this status and code, whose detail names the cause. */
export const problem =
  (status: number, code?: string, cause: string | RegExp = /\w/) =>
  ({ status: sent, type: contentType, body }: Response) =>
    expect({ sent, contentType, ...body }).toMatchObject({
      sent: status,
      contentType: 'application/problem+json',
      status,
      code: code ?? expect.any(String),
      detail: typeof cause === 'string' ? expect.stringContaining(cause) : expect.stringMatching(cause),
    });

/** For supertest's `expect`: the answer says when to try again. */
export const retryLater = ({ headers }: Response) => expect(headers['retry-after']).toMatch(/^[1-9]\d*$/);

/** The body of a 200. */
export const read = async (caller: Client, path: string) => (await caller.get(path).expect(200)).body;

/** The rows of all pages of a list. */
export async function rows(caller: Client, path: string, query: object = {}): Promise<any[]> {
  const found = [];
  for (let cursor; cursor !== null;) {
    const request = caller.get(path).query({ limit: 100, ...query, ...(cursor && { cursor }) });
    const { body }: Response = await request.expect(200);
    if (body.behind) continue;
    found.push(...body.data);
    cursor = body.next_cursor;
  }
  return found;
}

export const ids = (list: { id: string }[]) => list.map(({ id }) => id);

export const times = <T>(count: number, make: (index: number) => T) => Array.from({ length: count }, (_, i) => make(i));

export const UUID = /^[0-9a-f]{8}-[0-9a-f]{4}-[1-8][0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$/;

import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';

const HEADER = 'x-request-id';

/** The id that a request goes by in events, log lines and its answer. A caller's own is kept if it is plain. */
export function requestId(request: IncomingMessage, response: ServerResponse): string {
  const known = response.getHeader(HEADER);
  if (typeof known === 'string') return known;
  const given = request.headers[HEADER];
  const id = typeof given === 'string' && /^\w[\w.:-]{0,63}$/.test(given) ? given : randomUUID();
  response.setHeader(HEADER, id);
  return id;
}

import type { OutboundResponse } from '../outbound/outbound.js';

export const LONGEST_DELAY_S = 86_400;
const JITTER = 0.2;

function retryAfterMs({ headers }: OutboundResponse, now: number): number {
  const index = headers.findIndex((name, at) => at % 2 === 0 && name === 'retry-after');
  const value = index < 0 ? '' : (headers[index + 1] ?? '').trim();
  const ms = /^\d+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - now;
  return ms > 0 ? Math.min(ms, LONGEST_DELAY_S * 1000) : 0;
}

/** How long after this failed attempt the next is due, if the schedule has one. Jitter only ever adds. */
export function retryDelayMs(
  delaysS: readonly number[],
  attempt: number,
  response?: OutboundResponse,
): number | undefined {
  const delayS = delaysS[attempt - 1];
  if (delayS === undefined) return undefined;
  const wanted = Math.max(delayS * 1000, response ? retryAfterMs(response, Date.now()) : 0);
  return Math.round(wanted * (1 + JITTER * Math.random()));
}

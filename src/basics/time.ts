const INSTANT =
  /^(?<day>\d{4}-\d\d-\d\d)(?:[T ](?<minute>\d\d:\d\d)(?<second>:\d\d)?(?:[.,](?<fraction>\d+))?(?<zone> ?(?:Z|UTC)|(?: ?[+-]| )\d\d(?::?\d\d)?))?$/i;

const DAY_MS = 86_400_000;

/**
 * Reads an ISO 8601 time with an offset, or a date, which means the start or the end of that day in UTC.
 * A space may stand for the offset's plus sign, which is what an unescaped query string makes of it.
 */
export function parseInstant(text: string, edge: 'start' | 'end' = 'start'): number | undefined {
  const { day, minute, second = ':00', fraction = '', zone = 'Z' } = INSTANT.exec(text.trim())?.groups ?? {};
  const midnight = Date.parse(`${day ?? ''}T00:00:00Z`);
  // Date.parse takes 30 February for a day in March.
  if (!(midnight >= 0) || iso(midnight).slice(0, 10) !== day) return undefined;
  if (minute === undefined) return edge === 'start' ? midnight : midnight + DAY_MS - 1;

  const digits = zone.replace(/\D/g, '').padEnd(4, '0');
  const offset = `${zone.includes('-') ? '-' : '+'}${digits.slice(0, 2)}:${digits.slice(2)}`;
  const at = Date.parse(`${day}T${minute}${second}.${fraction.padEnd(3, '0').slice(0, 3)}${offset}`);
  return at >= 0 ? at : undefined;
}

export const iso = (at: number) => new Date(at).toISOString();

export const isoOrNull = (at: number | null) => (at === null ? null : iso(at));

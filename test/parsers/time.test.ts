import fc from 'fast-check';
import { parseInstant } from '../../src/basics/time.js';
import { retryDelayMs } from '../../src/dispatch/retry-delay.js';
import { SEEDED } from '../deciders/stream.js';

const two = (n: number) => String(n).padStart(2, '0');

test('a time means the same in each spelling', () => {
  const property = fc.property(
    fc.integer({ min: 86_400_000, max: 4e12 }),
    fc.integer({ min: -48, max: 56 }).map((quarters) => quarters * 15),
    fc.constantFrom('T', 't', ' '),
    fc.constantFrom('+', ' ', ' +'),
    fc.constantFrom(':', ''),
    fc.constantFrom('', '000', '999999'),
    (at, offset, separator, plus, colon, digits) => {
      const local = new Date(at + offset * 60_000).toISOString().slice(0, -1).replace('T', separator);
      const zone = `${offset < 0 ? '-' : plus}${two(Math.floor(Math.abs(offset) / 60))}${colon}${two(Math.abs(offset) % 60)}`;
      expect(parseInstant(` ${local}${digits}${zone}\n`)).toBe(at);
    },
  );
  fc.assert(property, SEEDED);
});

test('a date is a whole day in UTC', () => {
  expect(parseInstant('2026-11-01')).toBe(Date.parse('2026-11-01T00:00:00.000Z'));
  expect(parseInstant('2026-11-01', 'end')).toBe(Date.parse('2026-11-01T23:59:59.999Z'));
});

test.each([
  '2026-11-01T09:30:12',
  '2026-11-01 09:30',
  '01/02/2026',
  '2026-02-30',
  '2026-11-01T25:00Z',
  '1793525412',
  '',
])('"%s" is ambiguous or no time, and is not guessed at', (text) => expect(parseInstant(text)).toBeUndefined());

test('whatever Retry-After says, a retry comes no sooner than scheduled and within a day and a fifth', () => {
  const header = fc.oneof(
    fc.string(),
    fc.bigInt().map(String),
    fc.date({ noInvalidDate: true }).map((date) => date.toUTCString()),
  );
  const property = fc.property(header, (value) => {
    const delay = retryDelayMs([60], 1, { status: 429, headers: ['retry-after', value], body: Buffer.alloc(0) });
    expect(delay).toBeGreaterThanOrEqual(60_000);
    expect(delay).toBeLessThanOrEqual(1.2 * 86_400_000);
  });
  fc.assert(property, SEEDED);
});

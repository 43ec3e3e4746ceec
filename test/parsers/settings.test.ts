import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { OperatorError } from '../../src/basics/operator-error.js';
import { parseSettings, SETTING_NAMES } from '../../src/settings/settings.js';
import { SEEDED } from '../deciders/stream.js';

test('a setting is taken, or refused by name and without its value', () => {
  const value = fc.oneof(fc.string(), fc.webUrl(), fc.ipV4(), fc.integer().map(String));
  const property = fc.property(
    fc.constantFrom(...SETTING_NAMES),
    value,
    fc.constantFrom('', 'hunter2'),
    (name, text, secret) => {
      try {
        expect(parseSettings({ [name]: text + secret })).toHaveProperty('PORT');
      } catch (error) {
        expect(error).toBeInstanceOf(OperatorError);
        expect(error.message).toContain(name);
        expect(error.message).not.toContain('hunter2');
      }
    },
  );
  fc.assert(property, { ...SEEDED, numRuns: 2000 });
});

test('spaces, letter case and empty values do not matter', () => {
  const given = {
    PORT: ' 8080\r',
    LOG_LEVEL: 'WARN',
    SENDING: 'Off',
    DNS_SERVERS: '127.0.0.1:53, [::1]:53,',
    HOST: '',
  };
  expect(parseSettings(given)).toMatchObject({
    PORT: 8080,
    LOG_LEVEL: 'warn',
    SENDING: false,
    DNS_SERVERS: ['127.0.0.1:53', '[::1]:53'],
    HOST: '127.0.0.1',
  });
});

test('the manual lists every setting', () => {
  const manual = readFileSync(new URL('../../docs/settings.md', import.meta.url), 'utf8');
  expect(SETTING_NAMES.filter((name) => !manual.includes(`| \`${name}\``))).toEqual([]);
});

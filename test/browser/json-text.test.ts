import fc from 'fast-check';
import { indentJson, jsonTokens } from '../../dashboard/src/ui/json-text.js';

test('indenting a payload changes only the space between its tokens', () => {
  const property = fc.property(fc.jsonValue(), fc.constantFrom('', '\r', '\t '), (value, space) => {
    const text = JSON.stringify(value, null, space);
    expect(jsonTokens(text).join('')).toBe(text);
    expect(indentJson(text)).toBe(JSON.stringify(value, null, 2));
  });
  fc.assert(property, { seed: 1 });
});

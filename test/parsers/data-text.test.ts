import fc from 'fast-check';
import { batchDataTexts, singleDataText } from '../../src/publishing/data-text.js';
import { SEEDED } from '../deciders/stream.js';

const space = fc.constantFrom('', '', ' ', '\r\n', '\t', '\n  ');
const string = fc.oneof(
  fc.string({ unit: 'binary', maxLength: 6 }).map((text) => JSON.stringify(text)),
  fc.constantFrom('"data"', '"d\\u0061ta"', '"events"', '"__proto__"', '"\\\\"', '"\\"}"', '"\\\\\\","', '"]\u2028//"'),
);
const scalar = fc.oneof(string, fc.constantFrom('9007199254740993', '1.10', '-0', '1E+400', 'true', 'null'));

/** JSON as text, with its depth. */
const { value, object } = fc.letrec<any>((tie) => {
  const wrap = (open, close) => (parts) => ({
    text: open + parts.map(({ text }) => text).join(',') + close,
    depth: 1 + Math.max(0, ...parts.map(({ depth }) => depth)),
  });
  const padded = fc.tuple(space, tie('value'), space).map(([a, v, b]: any) => ({ ...v, text: a + v.text + b }));
  const member = fc
    .tuple(space, string, space, padded)
    .map(([a, key, b, v]) => ({ ...v, text: `${a}${key}${b}:${v.text}` }));
  return {
    value: fc.oneof(
      { maxDepth: 3 },
      scalar.map((text) => ({ text, depth: 0 })),
      tie('array'),
      tie('object'),
    ),
    array: fc.array(padded, { maxLength: 3 }).map(wrap('[', ']')),
    object: fc.array(member, { maxLength: 3 }).map(wrap('{', '}')),
  };
});

/** An object whose last `data` member is `data`, among members that may look like it. */
const holder = fc
  .tuple(value, value, object, value, space, fc.constantFrom('"data"', '"\\u0064ata"'), fc.boolean())
  .map(([decoy, before, data, after, pad, key, last]: any) => ({
    data,
    text: `{"data":${decoy.text},"event":${before.text},${pad}${key}${pad}:${pad}${data.text}${pad}${last ? '' : `,"x":${after.text}`}}`,
  }));

test('data is the exact text that was sent, and the member that JSON.parse takes', () => {
  const property = fc.property(holder, ({ text, data }) => {
    expect(singleDataText(text)).toEqual(data);
    expect(JSON.parse(data.text)).toEqual(JSON.parse(text).data);
  });
  fc.assert(property, SEEDED);
});

test('each item of a batch gets its own data, whatever stands beside it', () => {
  const stray = fc
    .oneof(scalar, fc.constantFrom('{}', '[{"data":{}},2]', '{"event":"data"}'))
    .map((text) => ({ text }));
  const items = fc.array(fc.oneof(holder, stray), { maxLength: 5 });
  const property = fc.property(items, items, (overridden, taken: any[]) => {
    const list = (parts) => `[${parts.map(({ text }) => text).join(' ,')}]`;
    const found = batchDataTexts(`{"events":${list(overridden)},"events": ${list(taken)}}`);
    expect(taken.map((_, place) => found[place])).toEqual(taken.map(({ data }) => data));
  });
  fc.assert(property, { ...SEEDED, numRuns: 200 });
});

test('nesting of any depth is measured without recursion', () => {
  const data = `{"a":${'['.repeat(200_000)}${']'.repeat(200_000)}}`;
  expect(singleDataText(`{"data":${data}}`).depth).toBe(200_001);
});

import fc, { type Arbitrary } from 'fast-check';
import type { Tenant } from './tenant.js';

/** Makes values for the members of one name, where the schema alone would seldom hit a valid one. */
export type Hints = Record<string, Arbitrary<unknown>>;

export function hintsFor(tenant: Tenant, url: string): Hints {
  const time = fc.constantFrom('2020-01-01', '2025-06-01T12:00:00+02:00', new Date().toISOString());
  const event = fc.constantFrom('page.published', 'page.deleted', 'form.submitted');
  return {
    url: fc.webPath().map((path) => url + path),
    ...{ event, events: event, from: time, to: time, at: time, decided_at: time },
    ...{ workspace: fc.constant(tenant.id), webhook: fc.constant(tenant.ids.webhooks) },
    plan: fc.constantFrom('pro', 'agency', 'enterprise'),
    role: fc.constantFrom('owner', 'admin'),
    dry_run: fc.constantFrom('true', 'false'),
    locale: fc.constant('de-CH'),
    return_url: fc.constant(url),
    headers: fc.constant({ 'X-Team': 'blue' }),
    cursor: fc.constant(undefined),
  };
}

/** None of these is a URL that could be saved, so a broken request cannot make the service call anyone. */
export const JUNK_TEXT = [
  ...['', ' ', '\0', '\r\n', '\ud800', '日本🎉', 'x'.repeat(3000), '__proto__', 'constructor', '$set', 'a.b', "' OR 1"],
  ...['-1', '1e400', 'NaN', '0000-00-00', '9999-12-31T23:59:59-23:59', '00000000-0000-0000-0000-000000000000'],
];

const junk = fc.constantFrom<unknown>(
  ...JUNK_TEXT,
  ...[null, true, 0, -1, 1.5, 2 ** 53, -1e308, [], [[]], [null], {}, { $ne: null }, { toString: 1, valueOf: 1 }],
  JSON.parse('{"__proto__":{"x":1}}'),
);

/** Values that fit a JSON Schema. A hint is taken without exception for `url`, and as a rule for other names. */
export function fitting(schema: any, schemas: any, hints: Hints, name = ''): Arbitrary<unknown> {
  if (name === 'url') return hints.url;
  const plain = bySchema(schema, (inner, innerName) => fitting(inner, schemas, hints, innerName), schemas, name);
  const hint = schema.type === 'array' ? undefined : hints[name];
  return hint && !schema.enum && !schema.properties ? fc.oneof({ arbitrary: hint, weight: 9 }, plain) : plain;
}

function bySchema(
  schema: any,
  inner: (schema: any, name?: string) => Arbitrary<unknown>,
  schemas: any,
  name: string,
): Arbitrary<unknown> {
  const choices =
    schema.anyOf ??
    schema.oneOf ??
    (Array.isArray(schema.type) && schema.type.map((type: string) => ({ ...schema, type })));
  if (schema.$ref) return inner(schemas[schema.$ref.split('/').at(-1)], name);
  if (choices) return fc.oneof(...choices.map((choice: any) => inner(choice, name)));
  if (schema.enum || 'const' in schema) return fc.constantFrom(...(schema.enum ?? [schema.const]));
  switch (schema.type) {
    case 'null':
      return fc.constant(null);
    case 'boolean':
      return fc.boolean();
    case 'integer':
    case 'number':
      return fc.integer({ min: schema.minimum, max: schema.maximum });
    case 'string':
      return fc.string({ unit: 'binary', minLength: schema.minLength, maxLength: schema.maxLength });
    case 'array':
      return fc.array(inner(schema.items ?? {}, name), {
        minLength: schema.minItems,
        maxLength: Math.min(3, schema.maxItems ?? 3),
      });
    case 'object': {
      if (!schema.properties)
        return fc.dictionary(fc.string(), inner(Object(schema.additionalProperties)), { maxKeys: 3 });
      const members = Object.entries(schema.properties).map(([key, member]) => [key, inner(member, key)]);
      return fc.record(Object.fromEntries(members), { requiredKeys: schema.required ?? [] });
    }
    default:
      return fc.jsonValue({ maxDepth: 2 });
  }
}

/** The value with one part, at any depth, replaced by junk, left out or added. */
export function broken(value: unknown): Arbitrary<unknown> {
  if (typeof value !== 'object' || value === null) return junk;
  const changed = (key: string, member: Arbitrary<unknown>) =>
    member.map((next) => Object.assign(Array.isArray(value) ? [] : {}, value, { [key]: next }));
  return fc.oneof(
    junk,
    changed('unknown', junk),
    ...Object.entries(value).flatMap(([key, member]) => [
      { arbitrary: changed(key, broken(member)), weight: 3 },
      changed(key, fc.constant(undefined)),
    ]),
  );
}

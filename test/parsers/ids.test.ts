import fc from 'fast-check';
import { hashOf, idIn, mint } from '../../src/access/credential.js';
import { attemptOf, deliveryId, eventIdOf, keyedEventId, placeOf, rootOf } from '../../src/publications/ids.js';
import { sign, signatureFault } from '../../src/signing/signature.js';
import { SEEDED } from '../deciders/stream.js';

const UUID = /^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$/;
const KEY = Buffer.alloc(32);

test("a delivery's id is a UUID that leads back to its event, place and attempt", () => {
  const property = fc.property(fc.string(), fc.nat(999), fc.integer({ min: 1, max: 3 }), (key, place, attempt) => {
    const event = keyedEventId(KEY, 'acme', key);
    const id = deliveryId(event, place, attempt);
    expect(id).toMatch(UUID);
    expect([eventIdOf(id), placeOf(id), attemptOf(id), rootOf(id)]).toEqual([
      event,
      place,
      attempt,
      deliveryId(event, place, 1),
    ]);
  });
  fc.assert(property, SEEDED);
});

test('workspace and idempotency key never run together', () => {
  const property = fc.property(fc.string(), fc.string({ minLength: 1 }), fc.string(), (a, b, c) => {
    expect(keyedEventId(KEY, a + b, c)).not.toBe(keyedEventId(KEY, a, b + c));
  });
  fc.assert(property, SEEDED);
});

test('a credential names its stream, and only for its own kind', () => {
  const kind = fc.constantFrom('token', 'link', 'session');
  const property = fc.property(fc.uuid(), kind, kind, (id, made, asked) => {
    const { text, hash } = mint(made, id);
    expect(idIn(asked, text)).toBe(made === asked ? id : undefined);
    expect(hash).toBe(hashOf(text));
  });
  fc.assert(property, SEEDED);
});

test('a signature holds however it is pasted, and for no other body', () => {
  const property = fc.property(
    fc.uuid(),
    fc.string({ unit: 'grapheme' }),
    fc.string({ minLength: 1 }),
    (id, body, more) => {
      const signature = ` ${sign('secret', '1000', id, body).toUpperCase()}\r\n`;
      const pasted = { deliveryId: ` ${id.toUpperCase()}`, timestamp: '1000 ', signature, body };
      expect(signatureFault('secret', pasted, 1_300_000)).toBeUndefined();
      expect(signatureFault('secret', pasted, 1_301_000)).toBe('expired');
      expect(signatureFault('secret', { ...pasted, body: body + more }, 1_000_000)).toBe('mismatch');
      expect(signatureFault('secret', { ...pasted, signature: more }, 1_000_000)).toBe('malformed');
    },
  );
  fc.assert(property, SEEDED);
});

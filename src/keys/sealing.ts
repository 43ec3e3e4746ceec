import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';

const CIPHER = 'aes-256-gcm';
const IV_BYTES = 12;
const TAG_BYTES = 16;

let pool = Buffer.alloc(0);
let used = 0;

/** Random bytes from a pool: one call to the generator costs as much as sealing a small payload. */
export function random(length: number): Buffer {
  if (used + length > pool.length) [pool, used] = [randomBytes(8192), 0];
  return pool.subarray(used, (used += length));
}

/** `prefix`, then the IV, the ciphertext and the tag. */
export function seal(key: Buffer, plain: Buffer, prefix: Buffer = NOTHING): Buffer {
  const iv = random(IV_BYTES);
  const cipher = createCipheriv(CIPHER, key, iv);
  return Buffer.concat([prefix, iv, cipher.update(plain), cipher.final(), cipher.getAuthTag()]);
}

/** Throws unless the bytes were sealed with this key and are unchanged. */
export function unseal(key: Buffer, sealed: Buffer): Buffer {
  const decipher = createDecipheriv(CIPHER, key, sealed.subarray(0, IV_BYTES), { authTagLength: TAG_BYTES });
  decipher.setAuthTag(sealed.subarray(-TAG_BYTES));
  const plain = decipher.update(sealed.subarray(IV_BYTES, -TAG_BYTES));
  decipher.final();
  return plain;
}

const NOTHING = Buffer.alloc(0);

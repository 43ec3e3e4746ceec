import { hash, randomBytes, timingSafeEqual } from 'node:crypto';

const PREFIXES = { token: 'lht', link: 'lhl', session: 'lhs' } as const;

type Kind = keyof typeof PREFIXES;

/** The secrets are random and long, so a fast hash is enough. */
export const hashOf = (text: string) => hash('sha256', text);

export const sameHash = (a: string, b: string) => timingSafeEqual(Buffer.from(a), Buffer.from(b));

/** A credential carries its stream's id beside its secret, so that it is checked without a view. */
export function mint(kind: Kind, id: string): { text: string; hash: string } {
  const text = `${PREFIXES[kind]}_${id}_${randomBytes(24).toString('hex')}`;
  return { text, hash: hashOf(text) };
}

export function idIn(kind: Kind, text: string): string | undefined {
  const [, prefix, id] = /^(lh.)_([0-9a-f-]{36})_[0-9a-f]{48}$/.exec(text) ?? [];
  return prefix === PREFIXES[kind] ? id : undefined;
}

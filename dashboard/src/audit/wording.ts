import type { Schemas } from '../api/client';
import type { Tone } from '../ui/states';

export const asText = (value: unknown) => (typeof value === 'string' ? value : JSON.stringify(value));

/** The start of the digest is enough to tell two paths apart. */
export const maskedUrl = ({ origin, digest }: Schemas['MaskedUrl']) => `${origin}/… #${digest.slice(0, 12)}`;

export const toneOf = (type: string): Tone =>
  /Failed$|^DeadLettered$/.test(type) ? 'bad' : type.endsWith('Succeeded') ? 'good' : 'plain';

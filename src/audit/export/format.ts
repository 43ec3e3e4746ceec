import { createHash, createPrivateKey, createPublicKey, hash, type KeyObject, sign, verify } from 'node:crypto';
import { z } from 'zod';
import type { Keyring } from '../../keys/keyring.js';
import { AuditEventSchema } from '../audit-schemas.js';

// An export is a header, a line for each event, and a trailer. docs/auditing.md describes it for other programs.

export const FORMAT = 'linkharbor-audit/1';

/** The 32 bytes of an Ed25519 key. */
export const PublicKey = z.string().regex(/^[0-9a-f]{64}$/);

export const HeaderSchema = z.object({
  format: z.literal(FORMAT),
  public_key: PublicKey,
  created_at: z.iso.datetime(),
  /** Where the log ended, which tells a reader how far it has got. */
  head: z.int(),
  workspace: z.string().nullable(),
  from: z.iso.datetime().nullable(),
  to: z.iso.datetime().nullable(),
});

export const ExportedEventSchema = AuditEventSchema.extend({ digest: z.string(), chain: z.string() });

export type Header = z.output<typeof HeaderSchema>;

export type ExportedEvent = z.output<typeof ExportedEventSchema>;

/** What precedes a raw Ed25519 key in its DER form (RFC 8410). */
const PKCS8_PREFIX = '302e020100300506032b657004220420';
const SPKI_PREFIX = '302a300506032b6570032100';

export function signingKeyOf(keyring: Keyring): { privateKey: KeyObject; publicKey: string } {
  const key = Buffer.concat([Buffer.from(PKCS8_PREFIX, 'hex'), keyring.derive('audit exports')]);
  const privateKey = createPrivateKey({ key, format: 'der', type: 'pkcs8' });
  const spki = createPublicKey(privateKey).export({ format: 'der', type: 'spki' });
  return { privateKey, publicKey: spki.toString('hex').slice(SPKI_PREFIX.length) };
}

const LINK_DIGITS = 64;
const lineEnd = (chain: string) => `,"chain":"${chain}"}`;
const LINE_END_LENGTH = lineEnd('').length + LINK_DIGITS;

/**
 * Binds an export's lines together, for its writer and for its readers. The chain leaves out the header and the
 * positions, so the same history gives the same chain after a migration. The signature covers every byte.
 */
export class Seal {
  events = 0;
  private chain = '0'.repeat(LINK_DIGITS);
  private readonly lines = createHash('sha256');

  constructor(headerLine: string) {
    this.lines.update(`${headerLine}\n`);
  }

  /** The event's line. `position` must be its first member. */
  write(event: Omit<ExportedEvent, 'chain'>): string {
    const open = JSON.stringify(event).slice(0, -1);
    const chain = this.linkFor(open);
    const line = `${open}${lineEnd(chain)}\n`;
    this.add(line, chain);
    return line;
  }

  /** Whether the line follows from the one before. It goes on from the line's own link, so one fault shows once. */
  read(line: string, chain: string): boolean {
    const follows = this.linkFor(line.slice(0, -LINE_END_LENGTH)) === chain;
    this.add(`${line}\n`, chain);
    return follows;
  }

  sign(privateKey: KeyObject): string {
    return this.trailer(sign(null, this.message(), privateKey).toString('hex'));
  }

  isSigned(trailerLine: string, signature: string, publicKey: string): boolean {
    const key = createPublicKey({ key: Buffer.from(SPKI_PREFIX + publicKey, 'hex'), format: 'der', type: 'spki' });
    return trailerLine === this.trailer(signature) && verify(null, this.message(), key, Buffer.from(signature, 'hex'));
  }

  private linkFor(open: string): string {
    return hash('sha256', this.chain + open.slice(open.indexOf(',') + 1));
  }

  private add(line: string, chain: string): void {
    this.lines.update(line);
    this.chain = chain;
    this.events++;
  }

  private trailer(signature: string): string {
    return JSON.stringify({ events: this.events, chain: this.chain, signature });
  }

  private message(): Buffer {
    return Buffer.from(`${FORMAT} ${this.lines.digest('hex')}`);
  }
}

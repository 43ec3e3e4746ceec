import { hkdfSync } from 'node:crypto';
import { seal, unseal } from './sealing.js';

/** The log's data key, from which every other key is derived. */
export class Keyring {
  /** Public. It names the log, and stays the same through a migration or a change of master key. */
  readonly logId: string;
  private readonly secretsKey: Buffer;

  constructor(private readonly dataKey: Buffer) {
    this.logId = this.derive('log id').toString('hex', 0, 16);
    this.secretsKey = this.derive('secrets');
  }

  /** 32 bytes that serve one purpose. The purposes' names are part of the stored format. */
  derive(purpose: string): Buffer {
    return Buffer.from(hkdfSync('sha256', this.dataKey, '', purpose, 32));
  }

  sealSecret(text: string): string {
    return seal(this.secretsKey, Buffer.from(text)).toString('base64');
  }

  openSecret(sealed: string): string {
    return unseal(this.secretsKey, Buffer.from(sealed, 'base64')).toString();
  }
}

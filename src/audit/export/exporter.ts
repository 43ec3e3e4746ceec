import { Injectable } from '@nestjs/common';
import { iso, isoOrNull } from '../../basics/time.js';
import { Keyring } from '../../keys/keyring.js';
import { EventLog, START } from '../../log/event-log.js';
import { Redactor } from '../redactor.js';
import type { Selection } from '../selection.js';
import { FORMAT, type Header, Seal, signingKeyOf } from './format.js';

/** While nothing matches, an empty line now and then keeps proxies from closing the connection. */
const HEARTBEAT_MS = 10_000;

/** Writes signed exports. It reads the log alone, since a view that had been tampered with could hide events. */
@Injectable()
export class Exporter {
  private readonly key: ReturnType<typeof signingKeyOf>;
  private readonly redactor: Redactor;

  constructor(
    private readonly log: EventLog,
    keyring: Keyring,
  ) {
    this.key = signingKeyOf(keyring);
    this.redactor = new Redactor(keyring);
  }

  get publicKey(): string {
    return this.key.publicKey;
  }

  /** The export's text, in pieces. Rejects before any text if the log is down. */
  async open(selection: Selection): Promise<AsyncIterable<string>> {
    const header: Header = {
      format: FORMAT,
      public_key: this.publicKey,
      created_at: iso(Date.now()),
      head: await this.log.head(),
      workspace: selection.workspace,
      from: isoOrNull(selection.from ?? null),
      to: isoOrNull(selection.to ?? null),
    };
    return this.write(JSON.stringify(header), selection);
  }

  private async *write(header: string, { workspace, from = -Infinity, to = Infinity }: Selection) {
    const { redactor } = this;
    const seal = new Seal(header);
    yield `${header}\n`;
    let sentAt = performance.now();
    for await (const events of this.log.replay(START)) {
      const lines = events
        .filter(({ meta }) => (workspace === null || meta.workspace === workspace) && meta.at >= from && meta.at <= to)
        .map((event) => seal.write({ ...redactor.present(event), digest: redactor.digest(event) }));
      if (lines.length === 0 && performance.now() - sentAt < HEARTBEAT_MS) continue;
      yield lines.join('') || '\n';
      sentAt = performance.now();
    }
    yield `${seal.sign(this.key.privateKey)}\n`;
  }
}

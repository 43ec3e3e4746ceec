import { createHmac } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { iso } from '../basics/time.js';
import { Keyring } from '../keys/keyring.js';
import type { Stored } from '../log/event-log.js';
import type { AuditEvent } from './audit-schemas.js';
import { disclose, type MaskUrl, SHOWN } from './disclosure.js';

const DIGEST_DIGITS = 32;

const keyed = (key: Buffer, value: unknown) =>
  createHmac('sha256', key).update(JSON.stringify(value)).digest('hex').slice(0, DIGEST_DIGITS);

/** Turns stored events into what auditors see. Its digests are keyed, so nobody can try guesses against them. */
@Injectable()
export class Redactor {
  private readonly urlKey: Buffer;
  private readonly eventKey: Buffer;

  constructor(keyring: Keyring) {
    this.urlKey = keyring.derive('audit urls');
    this.eventKey = keyring.derive('audit events');
  }

  present({ position, stream, revision, type, data, meta }: Stored): AuditEvent {
    const { at, workspace, actor, request } = meta;
    const shown = disclose(SHOWN.get(type) ?? [], data, this.maskIn(workspace));
    return { position, stream, revision, type, at: iso(at), workspace, actor, request, data: shown };
  }

  /** Digests differ between workspaces, or an owner could try guesses by saving them as URLs of their own. */
  maskIn(workspace: string | null): MaskUrl {
    return (url) => ({
      origin: URL.canParse(url) ? new URL(url).origin : '',
      digest: keyed(this.urlKey, [workspace, url]),
    });
  }

  /** Covers the whole event, hidden fields too, and nothing that a migration changes. */
  digest({ stream, revision, type, data, meta }: Stored): string {
    return keyed(this.eventKey, [stream, revision, type, data, meta]);
  }
}

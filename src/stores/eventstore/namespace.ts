import { randomUUID } from 'node:crypto';
import type { Meta, Stamped, Stored } from '../../log/event-log.js';
import { plain } from '../names.js';
import type { Proposed, Query, Recorded } from './wire.js';

const typeOf = (event: Recorded) => event.headers.find(({ name }) => name === 'type')?.value ?? '';

/** Ids are random: the server takes an append whose ids it knows for a repeat, and would tell two rivals that they won. */
export function propose(type: string, data: object, meta?: Meta): Proposed {
  const binary = Buffer.isBuffer(data);
  return {
    id: { text: randomUUID() },
    headers: [
      { name: 'type', value: type },
      { name: 'content-type', value: binary ? 'application/octet-stream' : 'application/json' },
    ],
    meta: meta && Buffer.from(JSON.stringify(meta)),
    data: binary ? data : Buffer.from(JSON.stringify(data)),
  };
}

/**
 * One log's names on a server that it may share. A filter looks at either streams or types, and the feed must leave
 * out blobs, so types carry the prefix too:
 *
 *     streams  <prefix>-<stream>   <prefix>.<bookkeeping>
 *     types    <prefix>.<event>    <prefix>-blob.<blob>    <prefix>-note
 */
export class Namespace {
  readonly feedFilter: Query['filter'];
  private readonly streams: string;
  private readonly events: string;
  private readonly blobs: string;
  private lastMeta?: { text: string; meta: Meta };

  constructor(private readonly prefix: string) {
    this.streams = `${plain(prefix)}-`;
    this.events = `${prefix}.`;
    this.blobs = `${prefix}-blob.`;
    this.feedFilter = { type: { text: this.events }, window: 4096, windowsPerCheckpoint: 100 };
  }

  stream(name: string): { text: string } {
    return { text: this.streams + name };
  }

  bookkeeping(name: string): { text: string } {
    return { text: `${this.prefix}.${name}` };
  }

  /** An event that no reader of the log sees. */
  note(data: object = {}): Proposed {
    return propose(`${this.prefix}-note`, data);
  }

  encode({ type, data, meta }: Stamped): Proposed {
    return propose((Buffer.isBuffer(data) ? this.blobs : this.events) + type, data, meta);
  }

  inFeed(event: Recorded): boolean {
    return typeOf(event).startsWith(this.events) && event.stream.text.startsWith(this.streams);
  }

  /** Undefined for a note, and for what others wrote. */
  decode(event: Recorded): Stored | undefined {
    const type = typeOf(event);
    const blob = type.startsWith(this.blobs);
    if (!blob && !this.inFeed(event)) return undefined;
    return {
      type: type.slice((blob ? this.blobs : this.events).length),
      data: blob ? event.data : (JSON.parse(event.data.toString()) as object),
      meta: this.parseMeta(event.meta),
      stream: event.stream.text.slice(this.streams.length),
      revision: event.revision.toNumber(),
      position: event.position.toNumber(),
    };
  }

  /** The events of one append mostly have the same. */
  private parseMeta(text: string): Meta {
    if (this.lastMeta?.text !== text) this.lastMeta = { text, meta: JSON.parse(text) as Meta };
    return this.lastMeta.meta;
  }
}

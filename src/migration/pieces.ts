import { LRUCache } from 'lru-cache';
import { type EventLog, type Position, START, type Stored } from '../log/event-log.js';

/** EventStoreDB takes 1 MiB in one append, and counts a little more for each event than we do. */
const MOST_BYTES = 900 * 1024;
const BYTES_PER_EVENT = 200;
const REMEMBERED_STREAMS = 100_000;

/** Events that follow each other both in their stream and in the log, and that fit one append. */
export interface Piece {
  stream: string;
  /** That of its first event. */
  revision: number;
  /** Nothing is left in the stream before it. */
  opens: boolean;
  events: Stored[];
  bytes: number;
}

const sizeOf = ({ data, meta }: Stored) =>
  BYTES_PER_EVENT +
  Buffer.byteLength(JSON.stringify(meta)) +
  Buffer.byteLength(isBlob(data) ? data : JSON.stringify(data));

export const isBlob = (data: object): data is Buffer => Buffer.isBuffer(data);

/** The feed after a position, with each blob put back in front of the event that follows it. */
export async function* piecesOf(log: EventLog, after: Position): AsyncGenerator<Piece> {
  // Reading a stream again for each of its events would take quadratic time.
  const lastRevisions = new LRUCache<string, number>({ max: REMEMBERED_STREAMS });
  let piece: Piece | undefined;
  for await (const batch of log.replay(after)) {
    for (const event of batch) {
      const { stream, revision } = event;
      const { blobs, opens } =
        lastRevisions.get(stream) === revision - 1 ? { blobs: [], opens: false } : await whatPrecedes(log, event);
      lastRevisions.set(stream, revision);
      const events = [...blobs, event];
      const bytes = events.reduce((sum, each) => sum + sizeOf(each), 0);
      if (piece?.stream === stream && piece.bytes + bytes <= MOST_BYTES) {
        piece.events.push(...events);
        piece.bytes += bytes;
      } else {
        if (piece) yield piece;
        piece = { stream, revision: revision - blobs.length, opens, events, bytes };
      }
    }
  }
  if (piece) yield piece;
}

async function whatPrecedes(log: EventLog, { stream, revision }: Stored) {
  const earlier = revision === 0 ? [] : (await log.read(stream)).filter((event) => event.revision < revision);
  const lastInFeed = earlier.findLastIndex(({ data }) => !isBlob(data));
  return { blobs: earlier.slice(lastInFeed + 1), opens: lastInFeed < 0 };
}

/** Groups pieces, so that many calls are under way at once and yet each is answered well within its deadline. */
export async function* inGroups(pieces: AsyncIterable<Piece>): AsyncGenerator<Piece[]> {
  let [group, bytes] = [[] as Piece[], 0];
  for await (const piece of pieces) {
    group.push(piece);
    bytes += piece.bytes;
    if (group.length < 200 && bytes < 2 * MOST_BYTES) continue;
    yield group;
    [group, bytes] = [[], 0];
  }
  if (group.length > 0) yield group;
}

export const endOf = (group: Piece[]): Position => group.at(-1)?.events.at(-1)?.position ?? START;

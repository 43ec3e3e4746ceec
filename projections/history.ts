import type { Actor, Position, Stored } from '../src/log/event-log.js';
import { publicationStream } from '../src/publications/ids.js';
import { type Projection, put, type ViewTable } from './projection.js';

/** What the history's filters need to know of an event. The event itself stays in the log. */
export interface Entry {
  position: Position;
  at: number;
  type: string;
  actor: string;
  /** The ids of the webhooks that it concerns, with spaces between them. */
  webhooks: string;
}

/**
 * One lane's entries from one batch, since a row for each event would cost as much as its delivery. An entry is five
 * numbers: how far position and time have moved, and the places of its type, actor and webhooks among `words`.
 *
 * A repeated batch may end elsewhere, so chunks can overlap. Each is unbroken and begins where earlier ones end, so
 * a reader that goes by id, in either direction, need only pass over the positions that it has had.
 */
export interface Chunk {
  words: string[];
  numbers: number[];
}

export const historyTable: ViewTable<Chunk> = { name: 'history', indexes: [] };

export const KINDS = ['configuration', 'delivery'] as const;

export type Kind = (typeof KINDS)[number];

const PUBLICATIONS = publicationStream('');

export const kindOf = ({ stream }: { stream: string }): Kind =>
  stream.startsWith(PUBLICATIONS) ? 'delivery' : 'configuration';

/** Each workspace has two lanes, and so has the whole log (null): one with everything, and one without the traffic. */
export const laneOf = (workspace: string | null, part: 'all' | 'configuration') =>
  `${workspace === null ? '@' : encodeURIComponent(workspace)}/${part}/`;

const POSITION_DIGITS = 16;

/** `position` is that of the chunk's last entry. */
export const chunkId = (lane: string, position: Position) => lane + String(position).padStart(POSITION_DIGITS, '0');

export const laneOfChunk = (id: string) => id.slice(0, -POSITION_DIGITS);

const actorName = (actor: Actor) => (actor.type === 'service' ? actor.type : `${actor.type}:${actor.id}`);

export function entryOf({ position, type, meta, data }: Stored): Entry {
  const { webhook_id, webhook_ids } = data as { webhook_id?: string; webhook_ids?: string[] };
  const webhooks = webhook_id ?? (webhook_ids?.length === 1 ? webhook_ids[0] : webhook_ids?.join(' ')) ?? '';
  return { position, at: meta.at, type, actor: actorName(meta.actor), webhooks };
}

export function entriesOf({ words, numbers }: Chunk): Entry[] {
  const entries: Entry[] = [];
  let [position, at, next] = [0, 0, 0];
  const number = () => numbers[next++] ?? 0;
  const word = () => words[number()] ?? '';
  while (next < numbers.length) {
    position += number();
    at += number();
    entries.push({ position, at, type: word(), actor: word(), webhooks: word() });
  }
  return entries;
}

class ChunkWriter {
  position = 0;
  private at = 0;
  private readonly words = new Map<string, number>();
  private readonly numbers: number[] = [];

  add({ position, at, type, actor, webhooks }: Entry): void {
    this.numbers.push(position - this.position, at - this.at, this.word(type), this.word(actor), this.word(webhooks));
    this.position = position;
    this.at = at;
  }

  get chunk(): Chunk {
    return { words: [...this.words.keys()], numbers: this.numbers };
  }

  private word(text: string): number {
    let place = this.words.get(text);
    if (place === undefined) this.words.set(text, (place = this.words.size));
    return place;
  }
}

type Writers = Map<string | null, ChunkWriter>;

function add(writers: Writers, workspace: string | null, entry: Entry): void {
  let writer = writers.get(workspace);
  if (!writer) writers.set(workspace, (writer = new ChunkWriter()));
  writer.add(entry);
  if (workspace !== null) add(writers, null, entry);
}

export const history: Projection = {
  tables: [historyTable],
  begin(emit) {
    const parts: Record<'all' | 'configuration', Writers> = { all: new Map(), configuration: new Map() };
    return {
      see(event) {
        const entry = entryOf(event);
        add(parts.all, event.meta.workspace, entry);
        if (kindOf(event) === 'configuration') add(parts.configuration, event.meta.workspace, entry);
      },
      end() {
        for (const part of ['all', 'configuration'] as const) {
          for (const [workspace, { position, chunk }] of parts[part]) {
            emit(put(historyTable, chunkId(laneOf(workspace, part), position), position, chunk));
          }
        }
      },
    };
  },
};

/** Where an event stands in the whole log. Positions rise, with gaps; each event has its own. */
export type Position = number;

/** The position before the first event. */
export const START: Position = -1;

/** The revision of a stream that has no events yet. */
export const NO_STREAM = -1;

export type Actor =
  | { type: 'service' }
  | { type: 'token'; id: string }
  /** `token` is the id of the token that issued the user's sign-in link. */
  | { type: 'user'; id: string; token: string };

/** Who caused an event, through which request, and for which workspace. */
export interface Origin {
  actor: Actor;
  request: string | null;
  workspace: string | null;
}

export type WorkspaceOrigin = Origin & { workspace: string };

export interface Meta extends Origin {
  /** Milliseconds since 1970. Never decreases within a stream. */
  at: number;
  /** The version of the event's schema. */
  v: number;
}

/**
 * `data` is a JSON object, or a Buffer for sealed bytes that must stay erasable.
 * Such a *blob* is returned by `read` alone, never by the feed.
 */
export interface Fact<Type extends string = string, Data extends object = object> {
  type: Type;
  data: Data;
}

export type Stamped<E extends Fact = Fact> = E & { meta: Meta };

export type Stored<E extends Fact = Fact> = Stamped<E> & { stream: string; revision: number; position: Position };

/** The stream has moved past the expected revision. Nothing was written. */
export class RevisionConflict extends Error {}

/** The store is down, full or too slow. An append that ends this way may or may not have been written. */
export class LogUnavailable extends Error {}

/** Every call settles within a few seconds, with `LogUnavailable` if need be. Callers never change an event. */
export abstract class EventLog {
  /** Whether other instances may be appending to this log. */
  abstract readonly shared: boolean;

  /** Writes all events or none, and resolves once they are synced to disk. */
  abstract append(stream: string, expectedRevision: number, events: readonly Stamped[]): Promise<void>;

  /** A stream's events from a revision on, blobs included. Empty for a stream that does not exist. */
  abstract read(stream: string, fromRevision?: number): Promise<Stored[]>;

  /**
   * The feed: every event after a position, in order, once, in batches of bounded size, without blobs.
   * It rides out outages, holds little memory for a slow reader, and ends only when the signal aborts.
   */
  abstract follow(after: Position, signal: AbortSignal): AsyncIterable<Stored[]>;

  /** Like `follow`, but ends at the event that was the head when it began, and throws on an outage. */
  abstract replay(after: Position): AsyncIterable<Stored[]>;

  /** The position of the last event that the feed would yield, or `START`. */
  abstract head(): Promise<Position>;

  /** Throws unless the log can take events. */
  async check(): Promise<void> {
    await this.head();
  }

  /** The feed's event at exactly this position, if there is one. */
  abstract readAt(position: Position): Promise<Stored | undefined>;

  /** Removes a stream's leading blobs, those before a revision, so that their bytes can leave the disk. Repeatable. */
  abstract truncate(stream: string, beforeRevision: number): Promise<void>;

  /** Writes a stream's first events at the given revision, which is above 0 where its blobs have been removed. */
  abstract appendTruncated(stream: string, firstRevision: number, events: readonly Stamped[]): Promise<void>;

  /** A reader's saved place in the feed, or `START`. Marks are no events: losing one costs only time. */
  abstract readMark(name: string): Promise<Position>;

  abstract saveMark(name: string, position: Position): Promise<void>;

  abstract close(): Promise<void>;
}

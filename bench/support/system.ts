export interface Hook {
  url: string;
  /** Its place in an event's fan-out. */
  place: number;
  /** How long the receiver takes to answer. */
  delayMs: number;
  /** Its response has a body that never ends. */
  endless?: boolean;
  secret: string;
  /** Where the service's API has it, and the cookie that may read it there. */
  api?: { path: string; cookie: string };
}

export interface Workspace {
  id: string;
  hooks: Hook[];
}

/** A webhook sender under load: the service, or what it is compared with. */
export interface System {
  name: string;
  url: string;
  /** May publish. */
  token: string;
  /** The ids of the processes that do its work, by name. */
  processes(): Record<string, number>;
  /** Subscribes the workspace's hooks to `EVENT`. */
  register(workspace: Workspace): Promise<void>;
  /** Resolves when the work that follows a delivery to this hook is done too. */
  settle(hook: Hook): Promise<void>;
  /** How many deliveries it has failed so far without an answer from the receiver. */
  unanswered?(): number;
  /** What it has said went wrong, to explain deliveries that never came. */
  troubles?(): string;
}

export const EVENT = 'page.published';

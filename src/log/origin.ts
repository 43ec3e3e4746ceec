import type { Actor, Fact, Origin, Stamped } from './event-log.js';

const SCHEMA_VERSION = 1;

const SERVICE: Actor = { type: 'service' };

export const serviceOrigin = <W extends string | null>(workspace: W): Origin & { workspace: W } => ({
  actor: SERVICE,
  request: null,
  workspace,
});

export function stamp<E extends Fact>(events: readonly E[], origin: Origin, at: number): Stamped<E>[] {
  const meta = { at, v: SCHEMA_VERSION, workspace: origin.workspace, actor: origin.actor, request: origin.request };
  return events.map(({ type, data }) => ({ type, data, meta }) as Stamped<E>);
}

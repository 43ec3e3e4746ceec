import { type Fact, NO_STREAM, type Stamped } from './event-log.js';

export interface Decider<State, E extends Fact> {
  initial: State;
  evolve: (state: State, event: Stamped<E>, revision: number) => State;
}

/** Gives the events that a command causes, or throws a `Refusal`. `now` becomes their time. */
export type Decision<State, E extends Fact> = (state: State, now: number) => readonly E[];

/** A stream as of one revision. */
export interface Snapshot<State> {
  state: State;
  revision: number;
  at: number;
}

export const emptySnapshot = <State>(state: State): Snapshot<State> => ({ state, revision: NO_STREAM, at: 0 });

/** Events that were read carry their revision, since a truncated stream does not begin at 0. */
export function fold<State, E extends Fact>(
  { evolve }: Decider<State, E>,
  from: Snapshot<State>,
  events: readonly (Stamped & { revision?: number })[],
): Snapshot<State> {
  let { state, revision, at } = from;
  for (const event of events) {
    revision = event.revision ?? revision + 1;
    state = evolve(state, event as Stamped<E>, revision);
    at = event.meta.at;
  }
  return { state, revision, at };
}

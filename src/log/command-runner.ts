import { setImmediate as nextTurn } from 'node:timers/promises';
import { type Decider, type Decision, emptySnapshot, fold, type Snapshot } from './decider.js';
import { type EventLog, type Fact, LogUnavailable, type Origin, RevisionConflict, type Stamped } from './event-log.js';
import { stamp } from './origin.js';

/** With a stored response in each, this many decisions still fit EventStoreDB's 1 MiB. */
const DECISIONS_PER_APPEND = 32;
const MOST_CONFLICTS = 50;

/** The last known state of streams. It may be stale or forget: the expected revision catches both. */
export interface Memory<State> {
  recall(stream: string): Snapshot<State> | undefined;
  remember(stream: string, snapshot: Snapshot<State>): void;
  forget(stream: string): void;
}

export interface Outcome<State, E extends Fact> {
  /** The state just after this command. */
  state: State;
  events: Stamped<E>[];
}

interface Queued<State, E extends Fact> {
  origin: Origin;
  decide: Decision<State, E>;
  likelyNew: boolean;
  resolve: (outcome: Outcome<State, E>) => void;
  reject: (error: unknown) => void;
}

/**
 * Reads, decides, appends at the expected revision, and tries again on a conflict.
 * Commands for a busy stream wait, and are then written as one append.
 */
export class CommandRunner<State, E extends Fact> {
  private readonly queues = new Map<string, Queued<State, E>[]>();
  private readonly empty: Snapshot<State>;

  constructor(
    private readonly log: EventLog,
    private readonly decider: Decider<State, E>,
    private readonly memory: Memory<State>,
  ) {
    this.empty = emptySnapshot(decider.initial);
  }

  async read(stream: string, known = this.empty): Promise<Snapshot<State>> {
    return fold(this.decider, known, await this.log.read(stream, known.revision + 1));
  }

  /** `likelyNew` saves the first read of a stream that seldom exists yet. */
  run(stream: string, origin: Origin, decide: Decision<State, E>, likelyNew = false): Promise<Outcome<State, E>> {
    return new Promise((resolve, reject) => {
      const command = { origin, decide, likelyNew, resolve, reject };
      const queue = this.queues.get(stream);
      if (queue) queue.push(command);
      else void this.drain(stream, [command]);
    });
  }

  private async drain(stream: string, queue: Queued<State, E>[]): Promise<void> {
    this.queues.set(stream, queue);
    // Results of one event tend to arrive in the same turn of the event loop, and can then share an append.
    if (!queue[0]?.likelyNew) await nextTurn();
    while (queue.length > 0) {
      const batch = queue.splice(0, DECISIONS_PER_APPEND);
      try {
        await this.commit(stream, batch);
      } catch (error) {
        this.memory.forget(stream);
        // Those still waiting would each sit out the same outage in turn.
        for (const command of [...batch, ...queue.splice(0)]) command.reject(error);
      }
    }
    this.queues.delete(stream);
  }

  private async commit(stream: string, batch: Queued<State, E>[]): Promise<void> {
    let guess = this.memory.recall(stream) ?? (batch[0]?.likelyNew ? this.empty : undefined);
    for (let conflicts = 0; conflicts < MOST_CONFLICTS; conflicts++, guess = undefined) {
      const before = guess ?? (await this.read(stream));
      const { after, events, answers } = this.decideAll(before, batch);
      try {
        if (events.length > 0) await this.log.append(stream, before.revision, events);
        // No append has confirmed the guess, and a refusal must not rest on one.
        else if (guess) continue;
      } catch (error) {
        if (error instanceof RevisionConflict) continue;
        throw error;
      }
      this.memory.remember(stream, after);
      for (const answer of answers) answer();
      return;
    }
    throw new LogUnavailable('Too many writers are competing for one stream.');
  }

  private decideAll(before: Snapshot<State>, batch: Queued<State, E>[]) {
    const now = Math.max(Date.now(), before.at);
    const events: Stamped<E>[] = [];
    let after = before;
    const answers = batch.map(({ origin, decide, resolve, reject }) => {
      try {
        const decided = stamp(decide(after.state, now), origin, now);
        after = fold(this.decider, after, decided);
        events.push(...decided);
        const outcome = { state: after.state, events: decided };
        return () => resolve(outcome);
      } catch (refusal) {
        return () => reject(refusal);
      }
    });
    return { after, events, answers };
  }
}

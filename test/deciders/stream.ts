import { Refusal } from '../../src/basics/refusal.js';
import { emptySnapshot, fold } from '../../src/log/decider.js';
import { serviceOrigin, stamp } from '../../src/log/origin.js';

export const SEEDED = { seed: 20270104, numRuns: 500 };

/** A decider with the events that it has caused so far. Each command comes a second after the last. */
export function streamOf(decider) {
  let snapshot = emptySnapshot(decider.initial);
  let now = Date.parse('2026-11-01T00:00:00Z');
  const history = [];
  return {
    history,
    get state() {
      return snapshot.state;
    },
    /** Gives the events, or the code of the refusal. */
    when(decide) {
      now += 1000;
      try {
        const events = stamp(decide(snapshot.state, now), serviceOrigin('acme'), now);
        for (const event of events) {
          snapshot = fold(decider, snapshot, [event]);
          history.push({ ...event, stateAfter: snapshot.state });
        }
        return events;
      } catch (error) {
        if (error instanceof Refusal) return error.code;
        throw error;
      }
    },
  };
}

export const typesOf = (events) => events.map((event) => event.type);

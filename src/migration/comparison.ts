import { isDeepStrictEqual } from 'node:util';
import { OperatorError } from '../basics/operator-error.js';
import { type EventLog, START, type Stored } from '../log/event-log.js';
import type { Progress } from '../views/rebuild.js';
import { endOf, inGroups, piecesOf } from './pieces.js';

/** A wide fan-out makes long streams, and too many of those at once would miss their deadlines. */
const EVENTS_AT_ONCE = 1000;

export const START_AFRESH = 'Empty the event store or choose another EVENTSTORE_PREFIX, and run migrate again.';

const differs = (stream: string) =>
  new OperatorError(`The copy differs from the original at the stream ${stream}. ${START_AFRESH}`);

const contentOf = ({ position, ...content }: Stored) => content;

async function* feedOf(log: EventLog): AsyncGenerator<Stored, undefined> {
  for await (const batch of log.replay(START)) yield* batch;
}

/** Throws unless the copy's feed is the beginning of the original's. Gives its length, and its end in the original. */
export async function compareFeeds(original: EventLog, copy: EventLog, progress: Progress) {
  const expected = feedOf(original);
  let [count, position] = [0, START];
  for await (const event of feedOf(copy)) {
    const { value } = await expected.next();
    if (!value || !isDeepStrictEqual(contentOf(value), contentOf(event))) throw differs(event.stream);
    progress(++count, (position = value.position));
  }
  return { count, position };
}

/** Throws unless the copy's stream holds just these events, blobs included. */
export async function compareStream(copy: EventLog, stream: string, expected: Stored[]): Promise<void> {
  const first = expected[0]?.revision ?? 0;
  let found = await copy.read(stream);
  // The original was served between two runs, and erased a blob that the first had copied.
  if (found.some(({ revision }) => revision < first)) {
    await copy.truncate(stream, first);
    found = await copy.read(stream);
  }
  if (!isDeepStrictEqual(expected.map(contentOf), found.map(contentOf))) throw differs(stream);
}

export async function compareStreams(original: EventLog, copy: EventLog, progress: Progress): Promise<void> {
  let count = 0;
  for await (const group of inGroups(piecesOf(original, START))) {
    const streams = group.filter(({ opens }) => opens).map(({ stream }) => stream);
    count += streams.length;
    while (streams.length > 0) {
      const round: [string, Stored[]][] = [];
      for (let events = 0, stream; events < EVENTS_AT_ONCE && (stream = streams.pop());) {
        const expected = await original.read(stream);
        round.push([stream, expected]);
        events += expected.length;
      }
      await Promise.all(round.map(([stream, expected]) => compareStream(copy, stream, expected)));
    }
    progress(count, endOf(group));
  }
}

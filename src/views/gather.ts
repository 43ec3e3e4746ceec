import { Batch } from '../../projections/batch.js';
import type { Stored } from '../log/event-log.js';

const never = () => new Promise<never>(() => undefined);

/**
 * Folds the feed into batches. One ends when it is full, or when `due`, which is asked as it begins, resolves.
 * It reads ahead, so whoever leaves early must end the feed by other means.
 */
export async function* gather(
  feed: AsyncIterable<Stored[]>,
  due: (batch: Batch) => Promise<unknown> = never,
): AsyncGenerator<Batch> {
  const source = feed[Symbol.asyncIterator]();
  let next = source.next();
  try {
    for (let read = await next; !read.done; read = await next) {
      const batch = new Batch();
      // Not a race with each read, since a pending promise holds on to all that it has been raced against.
      const deadline: { passed?: true; endWait?: (events: undefined) => void } = {};
      void due(batch).then(() => {
        deadline.passed = true;
        deadline.endWait?.(undefined);
      });
      for (let events: Stored[] | undefined = read.value; events;) {
        const rest = batch.add(events);
        next = rest.length > 0 ? Promise.resolve({ value: rest }) : source.next();
        // A failure is met where `next` is awaited, which may be later.
        next.catch(() => undefined);
        if (batch.full || deadline.passed) break;
        events = await new Promise((resolve, reject) => {
          deadline.endWait = resolve;
          next.then(({ value }) => resolve(value as Stored[] | undefined), reject);
        });
      }
      yield batch;
    }
  } finally {
    void source.return?.();
  }
}

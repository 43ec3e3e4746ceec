/**
 * Joins batches until they hold `most` items, or until `due`, which is asked when a batch begins, resolves.
 * It reads one batch ahead, so whoever leaves early must end the source by other means.
 */
export async function* gather<Item>(
  batches: AsyncIterable<Item[]>,
  most: number,
  due: (gathered: readonly Item[]) => Promise<unknown>,
): AsyncGenerator<Item[]> {
  const source = batches[Symbol.asyncIterator]();
  let next = source.next();
  try {
    for (let first = await next; !first.done; first = await next) {
      const gathered: Item[] = [];
      const deadline = due(gathered).then(() => undefined);
      for (let batch: IteratorResult<Item[]> | undefined = first; batch && !batch.done;) {
        gathered.push(...batch.value);
        next = source.next();
        // A failure is met where `next` is awaited, which may be later.
        next.catch(() => undefined);
        batch = gathered.length < most ? await Promise.race([next, deadline]) : undefined;
      }
      yield gathered;
    }
  } finally {
    void source.return?.();
  }
}

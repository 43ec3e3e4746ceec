import { setTimeout } from 'node:timers/promises';

/** Tries until the probe gives something truthy without throwing, and gives that. */
export async function until<T>(probe: () => T | Promise<T>, timeoutMs = 30_000): Promise<NonNullable<T>> {
  const deadline = performance.now() + timeoutMs;
  for (let cause; ; await setTimeout(25)) {
    try {
      const value = await probe();
      if (value) return value;
    } catch (error) {
      cause = error;
    }
    if (performance.now() > deadline) throw new Error(`Still not true after ${timeoutMs} ms: ${probe}`, { cause });
  }
}

import { setTimeout } from 'node:timers/promises';

/** Waits and gives true, or gives false as soon as the signal aborts. */
export const pause = (ms: number, signal: AbortSignal) => setTimeout(ms, true, { signal }).catch(() => false);

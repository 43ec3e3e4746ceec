import { getHeapStatistics, setFlagsFromString } from 'node:v8';

const HEADROOM_BYTES = 64 * 1024 * 1024;
const INTERVAL_MS = 500;

/**
 * On a machine with much memory, V8 lets the heap grow to four times what is live before it collects, which would
 * make a backlog cost four times its size. This keeps the room for garbage about the same at any size.
 */
function boundHeadroom(): void {
  const adjust = () => {
    const percent = Math.round((100 * HEADROOM_BYTES) / getHeapStatistics().used_heap_size);
    setFlagsFromString(`--heap-growing-percent=${Math.max(15, percent)}`);
  };
  setInterval(adjust, INTERVAL_MS).unref();
}

export function tuneHeap(): void {
  // After one burst V8 takes a delivery's objects for long-lived, and makes all later ones where they cost most to free.
  setFlagsFromString('--no-allocation-site-pretenuring');
  boundHeadroom();
}

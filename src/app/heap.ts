import { constants, PerformanceObserver } from 'node:perf_hooks';
import { getHeapStatistics, setFlagsFromString } from 'node:v8';

const HEADROOM_BYTES = 48 * 1024 * 1024;

/**
 * On a machine with much memory, V8 lets the heap grow to four times what is live before it collects, which would
 * make a backlog cost four times its size. This keeps the room for garbage about the same at any size.
 */
function boundHeadroom(): void {
  const adjust = () => {
    const percent = Math.round((100 * HEADROOM_BYTES) / getHeapStatistics().used_heap_size);
    setFlagsFromString(`--heap-growing-percent=${Math.max(15, percent)}`);
  };
  adjust();
  // Only just after a full collection does the heap's size tell what is live.
  new PerformanceObserver((list) => {
    const kinds = list.getEntries().map((entry) => (entry as { detail?: { kind?: number } }).detail?.kind);
    if (kinds.includes(constants.NODE_PERFORMANCE_GC_MAJOR)) adjust();
  }).observe({ type: 'gc' });
}

export function tuneHeap(): void {
  // After one burst V8 takes a delivery's objects for long-lived, and makes all later ones where they cost most to free.
  setFlagsFromString('--no-allocation-site-pretenuring');
  boundHeadroom();
}

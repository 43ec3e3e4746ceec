import { LRUCache } from 'lru-cache';

const known = new LRUCache<string, string>({ max: 10_000, memoMethod: (text) => text });

/** An equal string that others hold too. Each parsed event brings a copy of its ids, which a backlog would keep. */
export const sharedText = (text: string): string => known.memo(text);

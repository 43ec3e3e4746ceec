import { visitPunctuation } from '../basics/json-punctuation.js';

/** A `data` member exactly as it was sent, and how deeply it nests. */
export interface DataText {
  text: string;
  depth: number;
}

/**
 * The `data` member of each object at one level of valid JSON, by its place in the enclosing array.
 * Of members with the same name the last counts, as with `JSON.parse`.
 */
function dataTexts(json: string, level: number): (DataText | undefined)[] {
  let found: (DataText | undefined)[] = [];
  let [deepest, place, start, previous] = [0, 0, -1, 0];
  visitPunctuation(json, (mark, at, depth) => {
    if (depth > deepest) deepest = depth;
    if (depth > level) return;
    if (depth < level) {
      if (mark === 'comma' && depth === level - 1) place++;
      if (mark === 'colon' && depth === 1) [found, place] = [[], 0];
    } else if (mark === 'colon') {
      if (JSON.parse(json.slice(previous + 1, at)) === 'data') [start, deepest] = [at + 1, level];
    } else if (start >= 0) {
      found[place] = { text: json.slice(start, at).trim(), depth: deepest - level };
      start = -1;
    }
    previous = at;
  });
  return found;
}

/** From `{"event": …, "data": …}`. */
export const singleDataText = (json: string) => dataTexts(json, 1)[0];

/** From `{"events": [{"data": …}, …]}`. */
export const batchDataTexts = (json: string) => dataTexts(json, 3);

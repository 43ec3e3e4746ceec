import { createScanner } from 'jsonc-parser';

// jsonc-parser's token kinds are a const enum, which a module compiled on its own cannot import.
const [OPEN_BRACE, CLOSE_BRACE, OPEN_BRACKET, CLOSE_BRACKET, COMMA, COLON, STRING, END] = [1, 2, 3, 4, 5, 6, 10, 17];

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
  const scanner = createScanner(json, true);
  let found: (DataText | undefined)[] = [];
  let [depth, deepest, place, start, key] = [0, 0, 0, -1, ''];
  for (let token: number = scanner.scan(); token !== END; token = scanner.scan()) {
    if (start >= 0 && depth === level && (token === COMMA || token === CLOSE_BRACE)) {
      found[place] = { text: json.slice(start, scanner.getTokenOffset()).trim(), depth: deepest - level };
      start = -1;
    }
    if (token === OPEN_BRACE || token === OPEN_BRACKET) deepest = Math.max(deepest, ++depth);
    else if (token === CLOSE_BRACE || token === CLOSE_BRACKET) depth--;
    else if (token === STRING && depth === level) key = scanner.getTokenValue();
    else if (token === COMMA && depth === level - 1) place++;
    else if (token === COLON && depth === level && key === 'data') [start, deepest] = [scanner.getPosition(), level];
    else if (token === COLON && depth === 1 && level > 1) [found, place] = [[], 0];
  }
  return found;
}

/** From `{"event": …, "data": …}`. */
export const singleDataText = (json: string) => dataTexts(json, 1)[0];

/** From `{"events": [{"data": …}, …]}`. */
export const batchDataTexts = (json: string) => dataTexts(json, 3);

const QUOTE = 0x22;
const BACKSLASH = 0x5c;

/** Where the string that opens here is closed, or the text's end. */
function closingQuote(json: string, opening: number): number {
  for (let at = json.indexOf('"', opening + 1); at >= 0; at = json.indexOf('"', at + 1)) {
    let escapes = 0;
    while (json.charCodeAt(at - escapes - 1) === BACKSLASH) escapes++;
    if (escapes % 2 === 0) return at;
  }
  return json.length;
}

export type Mark = 'open' | 'close' | 'comma' | 'colon';

const MARKS: (Mark | undefined)[] = Array.from({ length: 128 }, (_, code) => {
  const marks: Record<string, Mark> = {
    '{': 'open',
    '[': 'open',
    '}': 'close',
    ']': 'close',
    ',': 'comma',
    ':': 'colon',
  };
  return marks[String.fromCharCode(code)];
});

/**
 * Visits each bracket, comma and colon outside strings. `depth` counts the brackets around it, its own included.
 * It builds nothing and jumps over strings, which a tokenizer would decode: every payload passes here.
 */
export function visitPunctuation(json: string, visit: (mark: Mark, at: number, depth: number) => void): void {
  for (let at = 0, depth = 0; at < json.length; at++) {
    const code = json.charCodeAt(at);
    const mark = MARKS[code];
    if (code === QUOTE) at = closingQuote(json, at);
    else if (mark) visit(mark, at, mark === 'open' ? ++depth : mark === 'close' ? depth-- : depth);
  }
}

// Payloads are laid out and coloured token by token. Parsing them would round big numbers and reorder keys.
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\],:]|\s+|[^"{}[\],:\s]+/g;

/** The pieces of valid JSON text, which joined give it again. */
export const jsonTokens = (text: string): string[] => text.match(TOKEN) ?? [];

const opens = (token?: string) => token === '{' || token === '[';
const closes = (token?: string) => token === '}' || token === ']';

/** Valid JSON text with one member a line. Only white space between tokens changes. */
export function indentJson(text: string): string {
  const tokens = jsonTokens(text).filter((token) => token.trim());
  let depth = 0;
  const newLine = () => `\n${'  '.repeat(depth)}`;
  return tokens
    .map((token, at) => {
      if (opens(token) && !closes(tokens[at + 1])) depth++;
      else if (closes(token) && !opens(tokens[at - 1])) {
        depth--;
        return newLine() + token;
      } else if (token !== ',') return token === ':' ? ': ' : token;
      return token + newLine();
    })
    .join('');
}

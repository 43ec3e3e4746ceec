export function percentile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1] ?? NaN;
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)]! + sorted[Math.ceil(middle)]!) / 2;
}

export const figure = (value: number, digits = 0) =>
  value.toLocaleString('en-US', { minimumFractionDigits: digits, maximumFractionDigits: digits });

/** Progress goes to standard error, so that standard output is the report alone. */
export const progress = (text: string) => console.error(`  ${text}`);

export const heading = (text: string) => console.log(`\n## ${text}\n`);

/** Prints a Markdown table, whose columns are the rows' keys. */
export function table(rows: Record<string, string>[]): void {
  const columns = [...new Set(rows.flatMap(Object.keys))];
  const lines = [columns, columns.map(() => '---'), ...rows.map((row) => columns.map((name) => row[name] ?? ''))];
  const widths = columns.map((_, place) => Math.max(...lines.map((line) => line[place]!.length)));
  for (const line of lines) console.log(`| ${line.map((cell, place) => cell.padEnd(widths[place]!)).join(' | ')} |`);
  console.log();
}

/** A bound that does not hold makes the command exit with 1. */
export function verdict(holds: boolean): string {
  if (!holds) process.exitCode = 1;
  return holds ? 'pass' : 'FAIL';
}

export const check = (holds: boolean, text: string) => console.log(`- ${verdict(holds)}: ${text}`);

/** Says it now, and again as the last line. */
export function skip(what: string): void {
  const say = () => console.log(`\n!!! SKIPPED: ${what}\n`);
  say();
  process.on('exit', say);
}

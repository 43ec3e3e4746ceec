import type { Table } from '../views/view-store.js';

/** Names become parts of file names, statements and patterns, so they hold nothing that would need escaping. */
export function plain(name: string): string {
  if (!/^\w+$/.test(name)) throw new Error(`"${name}" must consist of letters, digits and underscores`);
  return name;
}

/** The keys of the index that serves a scan: none for the table's own order. */
export function indexFor(table: Table, keys: Record<string, string> = {}): readonly string[] {
  const names = Object.keys(keys);
  const index = [[], ...table.indexes].find(
    (candidate) => candidate.length === names.length && candidate.every((key) => names.includes(key)),
  );
  if (!index) throw new Error(`The table ${table.name} has no index on ${names.join(' and ')}`);
  return index;
}

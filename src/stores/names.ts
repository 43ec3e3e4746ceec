/** Names become parts of file names, statements and patterns, so they hold nothing that would need escaping. */
export function plain(name: string): string {
  if (!/^\w+$/.test(name)) throw new Error(`"${name}" must consist of letters, digits and underscores`);
  return name;
}

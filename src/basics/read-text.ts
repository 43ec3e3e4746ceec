import { readFileSync } from 'node:fs';

/** A UTF-8 file's text, without a byte order mark. Throws for another encoding. */
export const readText = (file: string) => new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file));

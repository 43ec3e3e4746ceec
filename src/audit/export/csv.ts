import { stringify } from 'csv-stringify/sync';
import type { ExportedEvent } from './format.js';

const COLUMNS = [
  ...['position', 'at', 'type', 'workspace', 'actor_type', 'actor_id', 'actor_token', 'request'],
  ...['webhook_id', 'stream', 'revision', 'data'],
];

/** The byte order mark makes spreadsheets read UTF-8. */
export const CSV_HEAD = `\uFEFF${stringify([COLUMNS], { record_delimiter: 'windows' })}`;

/** What a spreadsheet would run as a formula, or turn into a number, a date or a truth value. */
const NOT_TAKEN_AS_TEXT = [
  /^[^\p{L}\d]/u,
  /^\d[\d\s.,:/%e+-]*(?:[ap]m)?$/i,
  /^[\d\s./-]*(?:jan|feb|m[aä]r|apr|ma[iy]|ju[ln]|aug|sep|o[ck]t|nov|de[cz])[a-z]*[\d\s.,/-]*$/i,
  /^(?:true|false)$/i,
];

/** An apostrophe in front keeps a cell text. */
function text(value: unknown): string {
  if (typeof value !== 'string') return '';
  return afterSemicolons(NOT_TAKEN_AS_TEXT.some((pattern) => pattern.test(value)) ? `'${value}` : value);
}

/** Where the list separator is a semicolon, a spreadsheet begins a new cell at each, whatever the quotes say. */
const afterSemicolons = (cell: string) => cell.replace(/;(?=[\s"]*[=+@-])/g, ";'");

const row = ({ position, at, type, workspace, actor, request, stream, revision, data }: ExportedEvent) => [
  position,
  at,
  text(type),
  text(workspace),
  actor.type,
  text('id' in actor && actor.id),
  text('token' in actor && actor.token),
  text(request),
  text(data.webhook_id ?? (data.webhook_ids as string[] | undefined)?.join(' ')),
  text(stream),
  revision,
  JSON.stringify(data).replaceAll(';', '\\u003b'),
];

export const csvOf = (events: readonly ExportedEvent[]) => stringify(events.map(row), { record_delimiter: 'windows' });

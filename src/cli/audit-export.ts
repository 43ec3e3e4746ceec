import { open, rm } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { CSV_HEAD, csvOf } from '../audit/export/csv.js';
import type { OpenExport } from '../audit/export/export-reader.js';
import { OperatorError } from '../basics/operator-error.js';
import { exportFrom, openStores, selectionIn, serviceAt } from './audit-source.js';
import type { ExportOptions } from './audit.js';
import { counted, showProgress } from './progress.js';

export async function exportHistory(options: ExportOptions): Promise<void> {
  const { output } = options;
  const format = options.format?.trim().toLowerCase() ?? (/\.csv$/i.test(output ?? '') ? 'csv' : 'ndjson');
  if (format !== 'csv' && format !== 'ndjson') throw new OperatorError('--format must be ndjson or csv.');
  const selection = selectionIn(options);
  const source = serviceAt(options) ?? (await openStores());
  let count = 0;

  async function* text({ header, pieces }: OpenExport) {
    const progress = showProgress(`Exporting from ${source.name}`, header.head);
    if (format === 'csv') yield CSV_HEAD;
    for await (const { lines, events } of pieces) {
      yield format === 'csv' ? csvOf(events) : lines.map((line) => `${line}\n`).join('');
      const last = events.at(-1);
      if (last) progress((count += events.length), last.position);
    }
  }

  try {
    const history = await exportFrom(source, selection);
    await write(text(history), output);
    console.error(`Exported ${counted(count)} events.`);
    if (count === 0) console.error('Nothing matched. Check the workspace, whose letter case counts, and the period.');
    if (format === 'ndjson') console.error(`Public key, to keep apart from the file: ${history.header.public_key}`);
  } finally {
    await source.close();
  }
}

/** An earlier export is evidence and is never replaced. One that fails midway is removed. */
async function write(text: AsyncIterable<string>, output: string | undefined): Promise<void> {
  try {
    if (output === undefined) {
      await pipeline(text, process.stdout, { end: false });
      return;
    }
    const file = await open(output, 'wx', 0o600);
    await pipeline(text, file.createWriteStream({ flush: true })).catch(async (error: unknown) => {
      await rm(output);
      throw error;
    });
  } catch (error) {
    const { code, syscall, message } = error as NodeJS.ErrnoException;
    if (code === 'EEXIST') throw new OperatorError(`${String(output)} exists already. Choose another name.`);
    throw syscall ? new OperatorError(`The export cannot be written: ${message}`) : error;
  }
}

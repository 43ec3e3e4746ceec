import { createReadStream } from 'node:fs';
import { type OpenExport, openExport } from '../audit/export/export-reader.js';
import { type ExportedEvent, PublicKey } from '../audit/export/format.js';
import { ExportComparison } from '../audit/verify/compare-export.js';
import { placeOfEvent, type Report } from '../audit/verify/findings.js';
import { Invariants } from '../audit/verify/invariants.js';
import { OperatorError } from '../basics/operator-error.js';
import { exportFrom, openStores, selectionIn, serviceAt, type Source } from './audit-source.js';
import type { VerifyOptions } from './audit.js';
import { counted, showProgress } from './progress.js';

const MOST_SHOWN = 1000;
const EXIT_ON_FINDING = 2;

export async function verifyHistory(file: string | undefined, options: VerifyOptions): Promise<void> {
  const key = options.publicKey?.trim().toLowerCase() || undefined;
  if (key && !PublicKey.safeParse(key).success) throw new OperatorError('--public-key must be 64 hex characters.');
  const direct = options.database ?? options.views ?? false;
  const service = serviceAt(options);
  if (service && direct) throw new OperatorError('--database and --views read the stores, so they take no URL.');
  const { workspace } = selectionIn(options);
  if (file !== undefined && workspace !== null) throw new OperatorError('An export names its own workspace.');

  let findings = 0;
  const report: Report = (code, where, message) => {
    // A forged event's text must not reach the terminal as commands, or as a line of its own.
    if (++findings <= MOST_SHOWN) console.log(`${code}: ${where}: ${message}`.replace(/\p{Cc}/gu, '\uFFFD'));
  };
  const earlier = file === undefined ? undefined : await openFile(file, report);
  if (earlier && key) checkKey(earlier, key, 'the one given', report);
  const stores = direct || (!service && !earlier) ? await openStores() : undefined;
  const source = service ?? stores;
  const checked: string[] = [];
  try {
    if (source) checked.push(...(await checkLog(source, earlier?.header.workspace ?? workspace, earlier, key, report)));
    else if (earlier) checked.push(`the export's ${await checkEvents(earlier, 'the export', report)} events`);
    if (stores && options.views) checked.push(await (await import('./audit-views.js')).checkViews(stores, report));
  } finally {
    await source?.close();
  }

  if (findings === 0 && earlier && !source && !key) {
    throw new OperatorError(
      `The export agrees with its own signature, but only the export itself names the key, ${earlier.header.public_key}, ` +
        "so anyone could have made it. Give the service's key with --public-key, or its URL with --url.",
    );
  }
  const shown = findings > MOST_SHOWN ? ` The first ${counted(MOST_SHOWN)} are shown.` : '';
  const verdict = findings === 0 ? 'No findings' : `${counted(findings)} finding${findings === 1 ? '' : 's'}`;
  console.log(`Checked ${checked.join('; ')}.\n${verdict}.${shown}`);
  if (findings > 0) process.exitCode = EXIT_ON_FINDING;
}

function openFile(file: string, report: Report): Promise<OpenExport> {
  async function* text() {
    try {
      yield* createReadStream(file, 'utf8');
    } catch (error) {
      throw new OperatorError(`${file} cannot be read: ${(error as Error).message}`);
    }
  }
  return openExport(text(), file, (line, message, event) =>
    report('export_altered', `line ${line}${event ? `, ${placeOfEvent(event)}` : ''}`, message),
  );
}

function checkKey({ header }: OpenExport, key: string, whose: string, report: Report): void {
  if (header.public_key !== key) report('wrong_key', `key ${header.public_key}`, `This key is not ${whose}, ${key}.`);
}

/** The log is read from its start whatever period the export covers, so that no invariant goes unchecked. */
async function checkLog(
  source: Source,
  workspace: string | null,
  earlier: OpenExport | undefined,
  key: string | undefined,
  report: Report,
): Promise<string[]> {
  const log = await exportFrom(source, { workspace });
  if (key) checkKey(log, key, 'the one given', report);
  if (earlier && earlier.header.workspace !== log.header.workspace) {
    throw new OperatorError('The export covers all workspaces, and this token is limited to one.');
  }
  if (earlier) checkKey(earlier, log.header.public_key, `that of ${source.name}`, report);
  const comparison = earlier && new ExportComparison(earlier, report);
  const count = await checkEvents(log, source.name, report, (events) => comparison?.take(events));
  await comparison?.end();
  const scope = log.header.workspace === null ? 'the log' : `workspace ${log.header.workspace}`;
  if (count === '0' && workspace !== null && !earlier) throw new OperatorError(`There is no ${scope} in the log.`);
  return [`${count} events of ${scope}`, ...(earlier ? ['the export, against its signature and the log'] : [])];
}

async function checkEvents(
  { header, pieces }: OpenExport,
  name: string,
  report: Report,
  also?: (events: ExportedEvent[]) => Promise<void> | undefined,
): Promise<string> {
  const progress = showProgress(`Checking ${name}`, header.head);
  const invariants = new Invariants(header.from !== null || header.to !== null, report);
  let count = 0;
  for await (const { events } of pieces) {
    for (const event of events) invariants.check(event);
    await also?.(events);
    const last = events.at(-1);
    if (last) progress((count += events.length), last.position);
  }
  invariants.end();
  return counted(count);
}

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { TABLES } from '../../projections/all.js';
import { openViewStore } from '../app/stores.js';
import { compareViews } from '../audit/verify/compare-views.js';
import type { Report } from '../audit/verify/findings.js';
import { OperatorError } from '../basics/operator-error.js';
import type { Stores } from './audit-source.js';
import { showProgress } from './progress.js';

/** Replays into a temporary directory, so that nothing is written to the service's own stores. Says what it checked. */
export async function checkViews({ generations, log, settings }: Stores, report: Report): Promise<string> {
  const current = await generations.current();
  const flaw = current ? await generations.flaw(current) : 'there are none yet';
  if (!current || flaw !== undefined) {
    throw new OperatorError(`The views cannot be compared: ${String(flaw)}. The next start builds them anew.`);
  }
  const head = await log.head();
  const directory = mkdtempSync(join(tmpdir(), 'linkharbor-verify-'));
  const scratch = await openViewStore({ ...settings, MONGODB_URL: undefined, DATA_DIR: directory });
  try {
    const views = { live: await generations.open(current), fresh: await scratch.open('replay', TABLES), log };
    const checkpoint = await compareViews(views, report, showProgress('Replaying the views', head));
    return checkpoint < head ? `the views up to position ${checkpoint}, of the log's ${head}` : 'the views';
  } finally {
    await scratch.close();
    rmSync(directory, { recursive: true, force: true });
  }
}

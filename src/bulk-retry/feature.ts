import type { Feature } from '../basics/feature.js';
import { StartBulkRetryHandler, StopBulkRetryHandler } from './bulk-retry-commands.js';
import { BulkRetryController } from './bulk-retry.controller.js';
import { FailedChains } from './failed-chains.js';
import { RunProgress, Runs } from './run-streams.js';
import { Runner } from './runner.js';

export const bulkRetry: Feature = {
  controllers: [BulkRetryController],
  providers: [FailedChains, Runs, RunProgress, Runner, StartBulkRetryHandler, StopBulkRetryHandler],
};

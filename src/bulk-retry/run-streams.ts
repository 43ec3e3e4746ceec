import { Injectable } from '@nestjs/common';
import { CachedStreams } from '../log/cached-streams.js';
import type { Decider } from '../log/decider.js';
import { EventLog, type Fact } from '../log/event-log.js';
import { type Run, runDecider, type RunEvent, type RunId, type Tally } from './run.js';

/** One stream for each webhook, with the start and the end of its runs. */
@Injectable()
export class Runs extends CachedStreams<Run | undefined, RunEvent> {
  constructor(log: EventLog) {
    super(log, runDecider, (webhookId) => `bulk_retries-${webhookId}`);
  }
}

export type ProgressEvent = Fact<'BulkRetryProgressed', RunId & Tally>;

type Progress = { tally: Tally; at: number } | undefined;

const progressDecider: Decider<Progress, ProgressEvent> = {
  initial: undefined,
  evolve: (_, { data: { succeeded, failed, skipped }, meta }) => ({
    tally: { succeeded, failed, skipped },
    at: meta.at,
  }),
};

/** One stream for each run, which the run's time limit bounds. Its events also show that the run is alive. */
@Injectable()
export class RunProgress extends CachedStreams<Progress, ProgressEvent> {
  constructor(log: EventLog) {
    super(log, progressDecider, (runId) => `bulk_retry_progress-${runId}`);
  }
}

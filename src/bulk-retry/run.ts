import { Refusal } from '../basics/refusal.js';
import type { Decider } from '../log/decider.js';
import type { Fact } from '../log/event-log.js';

/** The codes of `retryRefusal`. */
export const SKIP_REASONS = [
  'already_delivered',
  'attempts_exhausted',
  'attempt_in_progress',
  'payload_erased',
] as const;

export type SkipReason = (typeof SKIP_REASONS)[number];

export type Skipped = Record<SkipReason, number>;

export const skipReason = (refusal: Refusal | undefined) => SKIP_REASONS.find((code) => code === refusal?.code);

export const ENDINGS = [
  'completed',
  'too_many_failures',
  'stopped',
  'webhook_off',
  'access_revoked',
  'time_limit',
  'interrupted',
] as const;

export type Ending = (typeof ENDINGS)[number];

export interface Tally {
  succeeded: number;
  failed: number;
  skipped: Skipped;
}

export const emptyTally = (): Tally => ({
  succeeded: 0,
  failed: 0,
  skipped: { already_delivered: 0, attempts_exhausted: 0, attempt_in_progress: 0, payload_erased: 0 },
});

export interface RunId {
  webhook_id: string;
  run_id: string;
}

/** `from` and `to` bound the time of publication. With `more`, `total` is where the count stopped. */
export type RunPlan = RunId & { from: number; to: number; total: number; more: boolean };

export type RunEvent =
  | Fact<'BulkRetryStarted', RunPlan>
  | Fact<'BulkRetryStopRequested', RunId>
  | Fact<'BulkRetryEnded', RunId & Tally & { outcome: Ending }>;

/** A webhook's newest run of "Retry all failed". */
export interface Run {
  plan: RunPlan;
  startedAt: number;
  stopRequested: boolean;
  end: { outcome: Ending; tally: Tally; at: number } | undefined;
}

export const runDecider: Decider<Run | undefined, RunEvent> = {
  initial: undefined,
  evolve(run, { type, data, meta }) {
    switch (type) {
      case 'BulkRetryStarted':
        return { plan: data, startedAt: meta.at, stopRequested: false, end: undefined };
      case 'BulkRetryStopRequested':
        return run && { ...run, stopRequested: true };
      case 'BulkRetryEnded': {
        const { outcome, succeeded, failed, skipped } = data;
        return run && { ...run, end: { outcome, tally: { succeeded, failed, skipped }, at: meta.at } };
      }
    }
  },
};

export const idOf = ({ webhook_id, run_id }: RunId): RunId => ({ webhook_id, run_id });

export const isOpen = (run: Run | undefined, { run_id }: RunId): run is Run => run?.plan.run_id === run_id && !run.end;

export function start(run: Run | undefined, plan: RunPlan): RunEvent[] {
  if (run && !run.end) {
    throw new Refusal(409, 'bulk_retry_running', 'This webhook is already retrying its failed deliveries.');
  }
  return [{ type: 'BulkRetryStarted', data: plan }];
}

export const requestStop = (run: Run | undefined): RunEvent[] =>
  run && !run.end && !run.stopRequested ? [{ type: 'BulkRetryStopRequested', data: idOf(run.plan) }] : [];

/** A run ends once, and never ends its successor. */
export const end = (run: Run | undefined, id: RunId, outcome: Ending, tally: Tally): RunEvent[] =>
  isOpen(run, id) ? [{ type: 'BulkRetryEnded', data: { ...idOf(id), outcome, ...tally } }] : [];

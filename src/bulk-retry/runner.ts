import { once } from 'node:events';
import { Injectable, type OnApplicationShutdown, type OnModuleDestroy } from '@nestjs/common';
import { CommandBus } from '@nestjs/cqrs';
import { type Holder, isRevoked } from '../access/token.js';
import { Logger } from '../basics/logger.js';
import { pause } from '../basics/pause.js';
import { Refusal } from '../basics/refusal.js';
import { RetryDelivery } from '../deliveries/send-commands.js';
import { EventLog, type WorkspaceOrigin } from '../log/event-log.js';
import { serviceOrigin } from '../log/origin.js';
import { deliveryOf } from '../publications/publication.js';
import { Publications } from '../publications/publications.js';
import { Workspaces } from '../workspaces/workspaces.js';
import { FailedChains } from './failed-chains.js';
import { RunProgress, Runs } from './run-streams.js';
import {
  emptyTally,
  end,
  type Ending,
  idOf,
  isOpen,
  type Run,
  type RunPlan,
  skipReason,
  start,
  type Tally,
} from './run.js';
import { sweep } from './sweep.js';

const TIME_LIMIT_MS = 12 * 3_600_000;
/** Someone is watching at first. Later, reports only have to come well within `SILENCE_MS`. */
const reportAfterMs = (reports: number) => (reports < 60 ? 1000 : 10_000);
const SILENCE_MS = 30_000;
const RESULT_POLL_MS = 500;
const SHUTDOWN_GRACE_MS = 1000;

export type RunReport = Run & { tally: Tally };

/** Carries out the runs that were started on this instance, and reports on those of any. */
@Injectable()
export class Runner implements OnModuleDestroy, OnApplicationShutdown {
  private readonly tallies = new Map<string, Tally>();
  private readonly working = new Set<Promise<void>>();
  private readonly abandon = new AbortController();
  private readonly abandoned = once(this.abandon.signal, 'abort').then((): Ending => 'interrupted');
  private stopping = false;

  constructor(
    private readonly log: EventLog,
    private readonly workspaces: Workspaces,
    private readonly runs: Runs,
    private readonly progress: RunProgress,
    private readonly chains: FailedChains,
    private readonly publications: Publications,
    private readonly commands: CommandBus,
    private readonly logger: Logger,
  ) {}

  onModuleDestroy(): void {
    this.stopping = true;
  }

  /** The dispatcher has stopped by now. An attempt that still waits for its turn goes out after the next start. */
  async onApplicationShutdown(): Promise<void> {
    const timer = setTimeout(() => this.abandon.abort(), SHUTDOWN_GRACE_MS);
    await Promise.all(this.working);
    clearTimeout(timer);
  }

  async start(origin: WorkspaceOrigin, holder: Holder, plan: RunPlan): Promise<void> {
    const { webhook_id: webhookId, run_id: runId } = plan;
    const last = await this.report(webhookId);
    if (last?.end) {
      const { outcome, tally } = last.end;
      // Writes the end of a run that fell silent, which also stops it, should its instance wake up.
      await this.runs.change(webhookId, serviceOrigin(origin.workspace), (run) => end(run, last.plan, outcome, tally));
    }
    const tally = emptyTally();
    this.tallies.set(runId, tally);
    try {
      await this.runs.change(webhookId, origin, (run) => start(run, plan));
    } catch (error) {
      this.tallies.delete(runId);
      throw error;
    }
    const work: Promise<void> = this.work(origin, holder, plan, tally)
      .catch((error: unknown) => this.complain(plan, error))
      .finally(() => {
        this.tallies.delete(runId);
        this.working.delete(work);
      });
    this.working.add(work);
  }

  /** A webhook's newest run. One whose instance is gone shows as interrupted. */
  async report(webhookId: string): Promise<RunReport | undefined> {
    const run = await this.runs.get(webhookId);
    if (!run) return undefined;
    const known = run.end?.tally ?? this.tallies.get(run.plan.run_id);
    if (known) return { ...run, tally: known };
    const { tally, at } = (await this.progress.get(run.plan.run_id)) ?? { tally: emptyTally(), at: run.startedAt };
    const alive = this.log.shared && Date.now() - at < SILENCE_MS;
    return { ...run, tally, end: alive ? undefined : { outcome: 'interrupted', tally, at } };
  }

  private async work(origin: WorkspaceOrigin, holder: Holder, plan: RunPlan, tally: Tally): Promise<void> {
    const service = serviceOrigin(origin.workspace);
    const done = new AbortController();
    const reporting = this.keepReporting(service, plan, tally, done.signal);
    const ports = {
      pages: this.chains.pages(plan.webhook_id, plan),
      reasonToEnd: () => this.reasonToEnd(origin, holder, plan),
      retry: (id: string) => this.retry(origin, plan, id),
    };
    const swept = sweep(ports, tally).catch((error: unknown): Ending => {
      this.complain(plan, error);
      return 'interrupted';
    });
    const outcome = await Promise.race([swept, this.abandoned]);
    done.abort();
    await reporting;
    await this.runs.change(plan.webhook_id, service, (run) => end(run, plan, outcome, structuredClone(tally)));
    const fields = { workspace: origin.workspace, webhook: plan.webhook_id, run: plan.run_id };
    this.logger.info({ ...fields, outcome, ...tally }, 'a bulk retry ended');
  }

  private async keepReporting(origin: WorkspaceOrigin, plan: RunPlan, tally: Tally, signal: AbortSignal) {
    const deadline = performance.now() + TIME_LIMIT_MS;
    for (let reports = 0; performance.now() < deadline && (await pause(reportAfterMs(reports), signal)); reports++) {
      const data = { ...idOf(plan), ...structuredClone(tally) };
      await this.progress
        .change(plan.run_id, origin, () => [{ type: 'BulkRetryProgressed', data }])
        .catch((error: unknown) => this.complain(plan, error));
    }
  }

  private async reasonToEnd(origin: WorkspaceOrigin, holder: Holder, plan: RunPlan): Promise<Ending | undefined> {
    const run = await this.runs.get(plan.webhook_id);
    if (this.stopping || !isOpen(run, plan)) return 'interrupted';
    if (run.stopRequested) return 'stopped';
    // Each attempt is made in the user's name.
    if (isRevoked(await this.workspaces.get(origin.workspace), holder)) return 'access_revoked';
    return Date.now() - run.startedAt >= TIME_LIMIT_MS ? 'time_limit' : undefined;
  }

  private async retry(origin: WorkspaceOrigin, plan: RunPlan, id: string) {
    let retried: string;
    try {
      retried = await this.commands.execute(new RetryDelivery(origin, plan.webhook_id, id, false));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      // What is not a refusal of this chain is one of the webhook: disabled, deleted, or in a closed workspace.
      return skipReason(error) ?? 'webhook_off';
    }
    // Behind a backlog or a rate limit, the result can take longer than the command waits.
    do {
      const result = deliveryOf(await this.publications.get(retried), retried)?.result;
      if (result) return result.error ? 'failed' : 'succeeded';
    } while (await pause(RESULT_POLL_MS, this.abandon.signal));
    throw new Error('The service is stopping.');
  }

  private complain(plan: RunPlan, error: unknown): void {
    const fields = { webhook: plan.webhook_id, run: plan.run_id, cause: (error as Error).message };
    if (!this.stopping) this.logger.warn(fields, 'a bulk retry ran into trouble');
  }
}

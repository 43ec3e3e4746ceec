import { Controller } from '@nestjs/common';
import { CommandBus } from '@nestjs/cqrs';
import { z } from 'zod';
import { sessionOf } from '../access/caller.js';
import { invalidField } from '../basics/refusal.js';
import { iso, isoOrNull } from '../basics/time.js';
import { type Call, H, Input, type Reply, Route, route } from '../http/route.js';
import { instant, Timestamp } from '../http/schemas.js';
import { requireWebhook } from '../workspaces/workspace.js';
import { Workspaces } from '../workspaces/workspaces.js';
import { StartBulkRetry, StopBulkRetry } from './bulk-retry-commands.js';
import { FailedChains, type Period } from './failed-chains.js';
import { ENDINGS, SKIP_REASONS } from './run.js';
import { Runner, type RunReport } from './runner.js';

const PeriodSchema = z.strictObject({ from: instant(), to: instant('end').optional() });

const counted = {
  total: z.int().meta({ description: 'Events of the period whose first delivery failed.' }),
  more: z.boolean().meta({ description: 'The count stopped early. A run goes on past it.' }),
  skipped: z.record(z.enum(SKIP_REASONS), z.int()),
};

const RunSchema = z
  .object({
    id: z.string(),
    status: z.enum(['running', 'stopping', ...ENDINGS]),
    from: Timestamp,
    to: Timestamp,
    ...counted,
    succeeded: z.int(),
    failed: z.int(),
    started_at: Timestamp,
    ended_at: Timestamp.nullable(),
  })
  .meta({ id: 'BulkRetry' });

const Newest = z.object({ run: RunSchema.nullable() });

const countFailed = route({
  name: 'countBulkRetry',
  method: 'GET',
  path: `${H}/bulk-retry/count`,
  access: ['user'],
  summary: 'What "Retry all failed" would retry and skip',
  query: PeriodSchema,
  response: z.object({ ...counted, retryable: z.int(), behind: z.boolean() }).meta({ id: 'BulkRetryCount' }),
});

const startRun = route({
  name: 'startBulkRetry',
  method: 'POST',
  path: `${H}/bulk-retry`,
  access: ['user'],
  summary: 'Retry all failed: one attempt for each event of a period, oldest first',
  body: PeriodSchema,
  status: 202,
  response: Newest,
});

const getRun = route({
  name: 'getBulkRetry',
  method: 'GET',
  path: `${H}/bulk-retry`,
  access: ['user'],
  summary: 'The progress of the newest "Retry all failed"',
  response: Newest,
});

const stopRun = route({
  name: 'stopBulkRetry',
  method: 'POST',
  path: `${H}/bulk-retry/stop`,
  access: ['user'],
  summary: 'Stop "Retry all failed" after the attempts that are under way',
  response: Newest,
});

@Controller()
export class BulkRetryController {
  constructor(
    private readonly commands: CommandBus,
    private readonly workspaces: Workspaces,
    private readonly chains: FailedChains,
    private readonly runner: Runner,
  ) {}

  @Route(countFailed)
  async count(@Input() { params, query }: Call<typeof countFailed>): Reply<typeof countFailed> {
    requireWebhook(await this.workspaces.get(params.workspace), params.id);
    return this.chains.count(params.id, periodOf(query));
  }

  @Route(startRun)
  async start(@Input() { origin, caller, params, body }: Call<typeof startRun>): Reply<typeof startRun> {
    await this.commands.execute(new StartBulkRetry(origin, sessionOf(caller).holder, params.id, periodOf(body)));
    return this.newest(params.id);
  }

  @Route(getRun)
  async get(@Input() { params }: Call<typeof getRun>): Reply<typeof getRun> {
    requireWebhook(await this.workspaces.get(params.workspace), params.id);
    return this.newest(params.id);
  }

  @Route(stopRun)
  async stop(@Input() { origin, params }: Call<typeof stopRun>): Reply<typeof stopRun> {
    await this.commands.execute(new StopBulkRetry(origin, params.id));
    return this.newest(params.id);
  }

  private async newest(webhookId: string) {
    const report = await this.runner.report(webhookId);
    return { run: report ? present(report) : null };
  }
}

/** Ends now at the latest, so that a run does not chase new failures. */
function periodOf({ from, to = Infinity }: z.output<typeof PeriodSchema>): Period {
  if (from > to) throw invalidField('from', 'invalid_period', 'must not be later than "to".');
  return { from, to: Math.min(to, Date.now()) };
}

const present = ({ plan, startedAt, stopRequested, end, tally }: RunReport): z.output<typeof RunSchema> => ({
  id: plan.run_id,
  status: end?.outcome ?? (stopRequested ? 'stopping' : 'running'),
  from: iso(plan.from),
  to: iso(plan.to),
  total: plan.total,
  more: plan.more,
  ...tally,
  started_at: iso(startedAt),
  ended_at: isoOrNull(end?.at ?? null),
});

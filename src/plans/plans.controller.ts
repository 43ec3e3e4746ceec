import { Controller } from '@nestjs/common';
import { CommandBus } from '@nestjs/cqrs';
import { z } from 'zod';
import { READER } from '../access/caller.js';
import { LIMITS } from '../basics/limits.js';
import { isoOrNull } from '../basics/time.js';
import { Catalog } from '../catalog/catalog.js';
import { type Call, Input, type Reply, Route, route, W } from '../http/route.js';
import { instant, Timestamp } from '../http/schemas.js';
import { existingWebhooks, termsOf } from '../workspaces/workspace.js';
import { Workspaces } from '../workspaces/workspaces.js';
import { ChangePlan } from './change-plan.js';

const getPlan = route({
  name: 'getPlan',
  method: 'GET',
  path: `${W}/plan`,
  access: ['billing', ...READER],
  summary: "The workspace's plan, and how much of it is used",
  response: z
    .object({ plan: z.string(), webhook_limit: z.int(), used: z.int(), decided_at: Timestamp.nullable() })
    .meta({ id: 'Plan' }),
});

const setPlan = route({
  name: 'setPlan',
  method: 'PUT',
  path: `${W}/plan`,
  access: ['billing'],
  summary: 'Set the plan, which disables or enables webhooks to fit its limit',
  query: z.strictObject({ dry_run: z.stringbool().optional() }),
  body: z.strictObject({
    plan: z.string().max(100).meta({ example: 'pro' }),
    webhook_limit: z.int().min(0).max(LIMITS.webhooksPerWorkspace).nullish(),
    decided_at: instant().nullish(),
  }),
  response: z
    .object({
      outcome: z.enum(['applied', 'unchanged', 'stale']),
      plan: z.string(),
      webhook_limit: z.int(),
      disabled: z.array(z.string()),
      enabled: z.array(z.string()),
    })
    .meta({ id: 'PlanChange' }),
});

@Controller()
export class PlansController {
  constructor(
    private readonly commands: CommandBus,
    private readonly workspaces: Workspaces,
    private readonly catalog: Catalog,
  ) {}

  @Route(getPlan)
  async get(@Input() { params }: Call<typeof getPlan>): Reply<typeof getPlan> {
    const workspace = await this.workspaces.get(params.workspace);
    const { plan, webhook_limit, decided_at } = termsOf(workspace, this.catalog.defaultPlan);
    return { plan, webhook_limit, used: existingWebhooks(workspace).length, decided_at: isoOrNull(decided_at) };
  }

  @Route(setPlan)
  async set(@Input() { origin, query, body }: Call<typeof setPlan>): Reply<typeof setPlan> {
    const request = {
      plan: this.catalog.plan(body.plan),
      webhookLimit: body.webhook_limit ?? undefined,
      decidedAt: body.decided_at ?? undefined,
    };
    const { outcome, terms, events } = await this.commands.execute(
      new ChangePlan(origin, request, query.dry_run ?? false),
    );
    return {
      outcome,
      plan: terms.plan,
      webhook_limit: terms.webhook_limit,
      disabled: events.flatMap(({ type, data }) => (type === 'WebhookDisabled' ? data.webhook_id : [])),
      enabled: events.flatMap(({ type, data }) => (type === 'WebhookEnabled' ? data.webhook_id : [])),
    };
  }
}

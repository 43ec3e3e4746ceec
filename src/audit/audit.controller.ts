import { Controller } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import { z } from 'zod';
import { KINDS } from '../../projections/history.js';
import { type Call, Input, type Reply, Route, route } from '../http/route.js';
import { instant, listOf, PageQuery, Text, Uuid, word } from '../http/schemas.js';
import { START } from '../log/event-log.js';
import { AuditEventSchema, ExplainedChainSchema, PastWorkspaceSchema } from './audit-schemas.js';
import { SHOWN } from './disclosure.js';
import { ExplainChain } from './explain-chain.js';
import { GetPastWorkspace } from './get-past-workspace.js';
import { kindOfType, ListHistory } from './list-history.js';
import { selectionFor, SelectionQuery } from './selection.js';

const TYPES = [...SHOWN.keys()];

const Types = z
  .string()
  .transform((text, context) =>
    text.split(',').flatMap((name) => {
      const type = TYPES.find((known) => known.toLowerCase() === name.trim().toLowerCase());
      if (type === undefined) context.addIssue(`must be one or more of ${TYPES.join(', ')}`);
      return type ?? [];
    }),
  )
  .meta({ description: 'One event type, or several with commas between them.' });

const getAccess = route({
  name: 'getAuditAccess',
  method: 'GET',
  path: '/v1/audit/access',
  access: ['auditor'],
  summary: 'Which workspace this token is limited to, if any, and the types that the history holds',
  response: z.object({
    workspace: z.string().nullable(),
    event_types: z.array(z.object({ type: z.string(), kind: z.enum(KINDS) })),
  }),
});

const listHistory = route({
  name: 'listAuditEvents',
  method: 'GET',
  path: '/v1/audit/events',
  access: ['auditor'],
  summary: 'Who did what and when, oldest first. A page may be short, even empty, and still have a next_cursor',
  query: PageQuery.extend({
    ...SelectionQuery.shape,
    webhook: Uuid.optional(),
    type: Types.optional(),
    kind: word(KINDS).optional(),
    actor: Text.trim()
      .max(200)
      .optional()
      .meta({ description: "A user's or a token's id, with `user:` or `token:` before it if you like, or `service`." }),
    after: z.coerce.number().int().min(START).optional().meta({ description: 'Only events after this position.' }),
    order: word(['oldest', 'newest']).default('oldest'),
  }),
  response: listOf(AuditEventSchema).extend({
    position: z.int().meta({ description: 'Pass it as `after` to get what follows.' }),
  }),
});

const getPastWorkspace = route({
  name: 'getPastWorkspace',
  method: 'GET',
  path: '/v1/audit/workspaces/{workspace}',
  access: ['auditor'],
  summary: 'A workspace as it stood at a time, or stands now',
  query: z.strictObject({ at: instant('end').optional() }),
  response: PastWorkspaceSchema,
});

const explainChain = route({
  name: 'explainChain',
  method: 'GET',
  path: '/v1/audit/deliveries/{id}',
  access: ['auditor'],
  summary: "A delivery's chain step by step, with the URL and the secret generation of each attempt",
  response: ExplainedChainSchema,
});

@Controller()
export class AuditController {
  constructor(private readonly queries: QueryBus) {}

  @Route(getAccess)
  access(@Input() { caller }: Call<typeof getAccess>): Awaited<Reply<typeof getAccess>> {
    return { workspace: caller.workspace, event_types: TYPES.map((type) => ({ type, kind: kindOfType(type) })) };
  }

  @Route(listHistory)
  history(@Input() { caller, query }: Call<typeof listHistory>): Reply<typeof listHistory> {
    return this.queries.execute(new ListHistory({ ...query, ...selectionFor(caller, query) }));
  }

  @Route(getPastWorkspace)
  workspace(@Input() { params, query }: Call<typeof getPastWorkspace>): Reply<typeof getPastWorkspace> {
    return this.queries.execute(new GetPastWorkspace(params.workspace, query.at));
  }

  @Route(explainChain)
  chain(@Input() { caller, params }: Call<typeof explainChain>): Reply<typeof explainChain> {
    return this.queries.execute(new ExplainChain(params.id, caller.workspace));
  }
}

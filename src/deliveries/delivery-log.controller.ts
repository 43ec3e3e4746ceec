import { Controller } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import { z } from 'zod';
import { deadLetterTable } from '../../projections/dead-letters.js';
import { deliveryTable, FAILED_OUTCOMES, type Outcome, OUTCOMES } from '../../projections/deliveries.js';
import { type ChainRow, replayTable } from '../../projections/replays.js';
import { READER } from '../access/caller.js';
import { iso } from '../basics/time.js';
import { Catalog } from '../catalog/catalog.js';
import { type Call, H, Input, type Reply, Route, route } from '../http/route.js';
import { instant, listOf, PageQuery, Timestamp, word } from '../http/schemas.js';
import { eventIdOf } from '../publications/ids.js';
import { DeliverySchema, presentDelivery } from './delivery-schemas.js';
import { ListWebhookRows } from './list-webhook-rows.js';

const PeriodQuery = PageQuery.extend({ from: instant().optional(), to: instant('end').optional() });

const ChainSchema = z.object({
  delivery_root: z.string(),
  last_delivery_id: z.string(),
  event_id: z.string(),
  event: z.string(),
  attempts: z.int(),
  created_at: Timestamp,
  last_attempt_at: Timestamp,
});

const RESULTS = ['recovered', 'still_failing'] as const;

const listDeliveries = route({
  name: 'listDeliveries',
  method: 'GET',
  path: `${H}/deliveries`,
  access: READER,
  summary: "A webhook's deliveries, newest first",
  query: PeriodQuery.extend({
    event: z
      .string()
      .regex(/^\s*[\w.:-]{1,100}\s*$/, "must be an event type's name")
      .optional(),
    status: word(['success', 'client_error', 'server_error', 'failed', 'pending']).optional(),
  }),
  response: listOf(DeliverySchema),
});

const listReplays = route({
  name: 'listReplays',
  method: 'GET',
  path: `${H}/replays`,
  access: READER,
  summary: 'Chains with two or more attempts',
  query: PeriodQuery.extend({ result: word(RESULTS).optional() }),
  response: listOf(ChainSchema.extend({ result: z.enum(RESULTS) }).meta({ id: 'Replay' })),
});

const listDeadLetters = route({
  name: 'listDeadLetters',
  method: 'GET',
  path: `${H}/dead-letters`,
  access: READER,
  summary: 'Chains whose three attempts all failed',
  query: PeriodQuery,
  response: listOf(ChainSchema.meta({ id: 'DeadLetter' })),
});

const presentChain = <Row extends ChainRow>(row: Row) => ({
  ...row,
  event_id: eventIdOf(row.delivery_root),
  created_at: iso(row.created_at),
  last_attempt_at: iso(row.last_attempt_at),
});

/** A filter becomes a few reads of an index, one for each outcome that it covers. */
function keysFor(event: string | undefined, status: Outcome | 'failed' | undefined) {
  if (event === undefined && status === undefined) return undefined;
  const outcomes = status === 'failed' ? FAILED_OUTCOMES : status ? [status] : OUTCOMES;
  return outcomes.map((outcome): Record<string, string> => (event === undefined ? { outcome } : { event, outcome }));
}

@Controller()
export class DeliveryLogController {
  constructor(
    private readonly queries: QueryBus,
    private readonly catalog: Catalog,
  ) {}

  @Route(listDeliveries)
  async deliveries(@Input() { params, query }: Call<typeof listDeliveries>): Reply<typeof listDeliveries> {
    const anyOf = keysFor(query.event && this.catalog.spell(query.event), query.status);
    const page = await this.queries.execute(new ListWebhookRows(deliveryTable, params, { ...query, anyOf }));
    return { ...page, data: page.data.map((row) => presentDelivery(params.id, row)) };
  }

  @Route(listReplays)
  async replays(@Input() { params, query }: Call<typeof listReplays>): Reply<typeof listReplays> {
    const anyOf = query.result && [{ result: query.result }];
    const page = await this.queries.execute(new ListWebhookRows(replayTable, params, { ...query, anyOf }));
    return { ...page, data: page.data.map(presentChain) };
  }

  @Route(listDeadLetters)
  async deadLetters(@Input() { params, query }: Call<typeof listDeadLetters>): Reply<typeof listDeadLetters> {
    const page = await this.queries.execute(new ListWebhookRows(deadLetterTable, params, query));
    return { ...page, data: page.data.map(presentChain) };
  }
}

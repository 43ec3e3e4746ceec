import { Controller } from '@nestjs/common';
import { CommandBus } from '@nestjs/cqrs';
import { z } from 'zod';
import { requireReach } from '../access/caller.js';
import { LIMITS } from '../basics/limits.js';
import { Problems } from '../http/problems.js';
import { type Call, Input, type Reply, Route, route, W } from '../http/route.js';
import { Text, WorkspaceId } from '../http/schemas.js';
import { validate } from '../http/validate.js';
import { batchDataTexts, type DataText, singleDataText } from './data-text.js';
import { PublishEvent, UNSENT_REASONS } from './publish-event.js';

const isObject = (value: unknown) => typeof value === 'object' && value !== null && !Array.isArray(value);

const NewEvent = z.strictObject({
  event: z.string().max(200).meta({ example: 'page.published' }),
  data: z
    .custom<Record<string, unknown>>(isObject, 'must be a JSON object')
    .meta({ type: 'object', additionalProperties: true, description: 'Delivered as the exact text that was sent.' }),
});

const IdempotencyKey = Text.trim().min(1).max(LIMITS.idempotencyKeyLength);

const BatchItem = NewEvent.extend({ workspace: WorkspaceId, idempotency_key: IdempotencyKey.nullish() });

const AcceptedSchema = z
  .object({
    id: z.string().nullable().meta({ description: 'Null if no active webhook subscribes, and nothing was stored.' }),
    deliveries: z.int(),
    reason: z.enum(UNSENT_REASONS).optional(),
  })
  .meta({ id: 'Accepted' });

export const publishEvent = route({
  name: 'publishEvent',
  method: 'POST',
  path: `${W}/events`,
  access: ['publisher'],
  summary: 'Publish an event to the webhooks that subscribe to it',
  headers: z.object({
    // Node reads a header as Latin-1, and the same key must mean the same in a batch.
    'idempotency-key': z
      .string()
      .transform((value) => Buffer.from(value, 'latin1').toString())
      .pipe(IdempotencyKey.refine((key) => !key.includes('\uFFFD'), 'must be UTF-8'))
      .optional(),
  }),
  body: NewEvent,
  bodyBytes: (settings) => settings.MAX_PAYLOAD_BYTES + 4096,
  status: 202,
  response: AcceptedSchema,
});

const batchOf = <Item extends z.ZodType>(item: Item) =>
  z.strictObject({ events: z.array(item).min(1).max(LIMITS.batchEvents) });

const publishBatch = route({
  name: 'publishBatch',
  method: 'POST',
  path: '/v1/events/batch',
  access: ['publisher'],
  summary: 'Publish up to 500 events, each accepted or refused on its own',
  body: batchOf(z.unknown()),
  documentedBody: batchOf(BatchItem),
  bodyBytes: () => LIMITS.batchBytes,
  status: 202,
  otherStatuses: [207],
  response: z.object({
    data: z.array(
      z.union([
        AcceptedSchema.extend({ status: z.literal(202) }),
        z.object({ status: z.int(), code: z.string(), detail: z.string(), retry_after: z.int().optional() }),
      ]),
    ),
  }),
});

@Controller()
export class EventsController {
  constructor(
    private readonly commands: CommandBus,
    private readonly problems: Problems,
  ) {}

  @Route(publishEvent)
  publish(@Input() { origin, headers, body, text }: Call<typeof publishEvent>): Reply<typeof publishEvent> {
    const source = singleDataText(text) as DataText;
    return this.commands.execute(new PublishEvent(origin, body.event, body.data, source, headers['idempotency-key']));
  }

  @Route(publishBatch)
  async publishBatch(@Input() call: Call<typeof publishBatch>): Reply<typeof publishBatch> {
    const { origin, caller, body, response } = call;
    const sources = batchDataTexts(call.text);
    const data = await Promise.all(
      body.events.map(async (item, place) => {
        try {
          const { workspace, event, data, idempotency_key: key } = validate(BatchItem, item, 'event');
          requireReach(caller, workspace);
          const source = sources[place] as DataText;
          const command = new PublishEvent({ ...origin, workspace }, event, data, source, key ?? undefined);
          return { status: 202 as const, ...(await this.commands.execute(command)) };
        } catch (error) {
          const { status, code, message, extras } = this.problems.refusalFor(error, origin.request);
          if (extras.retry_after) response.setHeader('retry-after', extras.retry_after);
          return { status, code, detail: message, retry_after: extras.retry_after };
        }
      }),
    );
    if (data.some(({ status }) => status !== 202)) response.statusCode = 207;
    return { data };
  }
}

import { z } from 'zod';
import { ActorSchema, Timestamp } from '../http/schemas.js';
import { WebhookSchema } from '../webhooks/webhook-schemas.js';

export const AuditEventSchema = z
  .object({
    position: z
      .int()
      .meta({ description: 'Its place in the log. Positions rise, with gaps, and change in a migration.' }),
    stream: z.string(),
    revision: z.int(),
    type: z.string(),
    at: Timestamp,
    workspace: z.string().nullable(),
    actor: ActorSchema,
    request: z.string().nullable().meta({ description: 'The id of the request that caused it.' }),
    data: z.record(z.string(), z.unknown()),
  })
  .meta({ id: 'AuditEvent' });

export type AuditEvent = z.output<typeof AuditEventSchema>;

const MaskedUrlSchema = z
  .object({
    origin: z.string(),
    digest: z.string().meta({ description: 'Of the path and query. Equal for equal URLs within a workspace.' }),
  })
  .meta({ id: 'MaskedUrl' });

export const PastWebhookSchema = WebhookSchema.omit({ last_test: true })
  .extend({ url: MaskedUrlSchema, headers: z.array(z.string()).meta({ description: 'The names alone.' }) })
  .meta({ id: 'PastWebhook' });

export const PastWorkspaceSchema = z
  .object({
    workspace: z.string(),
    at: Timestamp,
    revision: z.int().nullable().meta({ description: 'Of its last change by then. Null if there had been none.' }),
    plan: z.string(),
    webhook_limit: z.int(),
    closed: z.boolean(),
    webhooks: z.array(PastWebhookSchema),
  })
  .meta({ id: 'PastWorkspace' });

export const ChainStepSchema = AuditEventSchema.extend({
  explanation: z.string(),
  attempt: z.int().nullable(),
  url: MaskedUrlSchema.nullable().meta({ description: 'Set where a request was started.' }),
  secret_generation: z.int().nullable(),
}).meta({ id: 'ChainStep' });

export const ExplainedChainSchema = z
  .object({
    workspace: z.string().nullable(),
    event_id: z.string(),
    event: z.string(),
    webhook_id: z.string(),
    delivery_root: z.string(),
    attempts: z.int(),
    result: z.enum(['pending', 'delivered', 'failed', 'dead_letter']),
    payload_erased: z.boolean(),
    steps: z.array(ChainStepSchema),
  })
  .meta({ id: 'ExplainedChain' });

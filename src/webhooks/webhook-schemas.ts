import { z } from 'zod';
import { LIMITS } from '../basics/limits.js';
import { iso } from '../basics/time.js';
import { DeliverySchema } from '../deliveries/delivery-schemas.js';
import { LONGEST_DELAY_S } from '../dispatch/retry-delay.js';
import { ActorSchema, Text, Timestamp, word } from '../http/schemas.js';
import type { Webhook } from '../workspaces/workspace.js';
import { MASK } from './custom-headers.js';

const STATUSES = ['active', 'disabled'] as const;

/** One retry, which leaves the last attempt to a person. */
const DEFAULT_DELAYS_S = [300];

const graphemes = new Intl.Segmenter();

/** Counts as a person does, and stops at the limit. */
function fitsDescription(text: string): boolean {
  const segments = graphemes.segment(text)[Symbol.iterator]();
  for (let count = 0; count <= LIMITS.descriptionCharacters; count++) if (segments.next().done) return true;
  return false;
}

export const WebhookChanges = z
  .strictObject({
    url: z.string(),
    events: z.array(z.string().max(200)).min(1, 'Choose at least one event.').max(1000),
    description: Text.trim()
      .refine(fitsDescription, {
        error: `can be ${LIMITS.descriptionCharacters} characters at most`,
        params: { code: 'description_too_long' },
      })
      .nullable()
      .transform((text) => text ?? ''),
    status: word(STATUSES),
    auto_retry: z
      .strictObject({
        delays_s: z
          .array(z.int().min(1).max(LONGEST_DELAY_S))
          .min(1)
          .max(LIMITS.attempts - 1)
          .optional()
          .transform((delays) => delays ?? DEFAULT_DELAYS_S)
          .meta({ description: 'Seconds before the second attempt, and before the third. By default [300].' }),
      })
      .nullable(),
    standard_webhooks: z.boolean(),
    headers: z
      .record(z.string(), z.string())
      .nullable()
      .transform((headers) => headers ?? {})
      .meta({ description: `Replaces all custom headers. The value ${MASK} keeps a stored one.` }),
    rate_limit_per_s: z.int().min(1).max(10_000).nullable(),
  })
  .partial();

export const NewWebhook = WebhookChanges.required({ url: true, events: true });

const LastTest = DeliverySchema.extend({ response_excerpt: z.string().nullable() }).meta({ id: 'LastTest' });

export type LastTest = z.output<typeof LastTest>;

export const WebhookSchema = z
  .object({
    id: z.string(),
    url: z.string(),
    events: z.array(z.string()),
    description: z.string(),
    status: z.enum(STATUSES),
    status_reason: z.object({
      code: z.enum(['created', 'user', 'downgrade', 'upgrade', 'no_room']),
      plan: z.string().nullable(),
      actor: ActorSchema,
      at: Timestamp,
    }),
    auto_retry: z.object({ delays_s: z.array(z.int()) }).nullable(),
    standard_webhooks: z.boolean(),
    headers: z.record(z.string(), z.string()).meta({ description: 'With masked values.' }),
    rate_limit_per_s: z.int().nullable(),
    secret_generation: z.int(),
    created_at: Timestamp,
    updated_at: Timestamp,
    last_test: LastTest.nullable(),
  })
  .meta({ id: 'Webhook' });

export type WebhookView = z.output<typeof WebhookSchema>;

export const maskHeaders = (headers: Webhook['config']['headers']) =>
  Object.fromEntries(headers.map(({ name }) => [name, MASK]));

export const presentWebhook = (webhook: Webhook, lastTest: LastTest | null): WebhookView => ({
  id: webhook.id,
  ...webhook.config,
  headers: maskHeaders(webhook.config.headers),
  status: webhook.status,
  status_reason: { ...webhook.reason, at: iso(webhook.reason.at) },
  secret_generation: webhook.secretGeneration,
  created_at: iso(webhook.createdAt),
  updated_at: iso(webhook.updatedAt),
  last_test: lastTest,
});

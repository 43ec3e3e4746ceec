import { z } from 'zod';
import type { DeliveryRow } from '../../projections/deliveries.js';
import { iso, isoOrNull } from '../basics/time.js';
import { Timestamp } from '../http/schemas.js';
import { FAILURES } from '../outbound/failures.js';
import { attemptOf, eventIdOf, rootOf } from '../publications/ids.js';

export const DeliverySchema = z
  .object({
    id: z.string(),
    event_id: z.string(),
    webhook_id: z.string(),
    event: z.string(),
    status: z.enum(['pending', 'succeeded', 'failed']),
    http_status: z.int().nullable(),
    error: z.object({ code: z.string(), message: z.string() }).nullable(),
    duration_ms: z.int().nullable(),
    attempt: z.int(),
    redelivery_of: z.string().nullable(),
    delivery_root: z.string(),
    created_at: Timestamp,
    next_retry_at: Timestamp.nullable().meta({ description: 'When an automatic retry is due.' }),
  })
  .meta({ id: 'Delivery' });

const Headers = z.record(z.string(), z.string());

export const DeliveryDetailSchema = DeliverySchema.extend({
  retryable: z.boolean(),
  times_sent: z.int().meta({ description: 'More than 1 after a crash or a dropped kept-alive connection.' }),
  payload_erased: z.boolean(),
  request: z.object({
    url: z.string(),
    headers: Headers.meta({ description: 'With lower-case names. Empty if no request was started.' }),
    body: z.string().nullable(),
  }),
  response: z
    .object({
      status: z.int(),
      headers: Headers,
      body: z.string().nullable().meta({ description: 'The first 4 KiB.' }),
    })
    .nullable(),
  chain: z.array(DeliverySchema).meta({ description: 'All attempts for this event and webhook, oldest first.' }),
}).meta({ id: 'DeliveryDetail' });

export type DeliveryDetail = z.output<typeof DeliveryDetailSchema>;

export const presentDelivery = (webhookId: string, row: DeliveryRow): z.output<typeof DeliverySchema> => ({
  id: row.id,
  event_id: eventIdOf(row.id),
  webhook_id: webhookId,
  event: row.event,
  status: row.status,
  http_status: row.http_status,
  error: row.error && { code: row.error, message: FAILURES[row.error].en },
  duration_ms: row.duration_ms,
  attempt: attemptOf(row.id),
  redelivery_of: row.redelivery_of,
  delivery_root: rootOf(row.id),
  created_at: iso(row.created_at),
  next_retry_at: isoOrNull(row.retry_at),
});

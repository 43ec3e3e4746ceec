import { z } from 'zod';
import { LIMITS } from '../basics/limits.js';
import { parseInstant } from '../basics/time.js';
import { ALERTS_WORKSPACE } from '../workspaces/workspace-events.js';

/** Text that can be stored and shown as it is. */
export const Text = z.string().refine((text) => text.isWellFormed(), 'must be well-formed Unicode');

/** An id that the host application chose. It is compared exactly, so spaces around it would be a trap. */
export const HostId = Text.min(1)
  .max(LIMITS.idLength)
  .refine((id) => !/\p{Cc}/u.test(id), 'must hold no control characters')
  .refine((id) => id === id.trim(), 'must not begin or end with a space');

export const WorkspaceId = HostId.refine((id) => id !== ALERTS_WORKSPACE && !/^\.\.?$/.test(id), 'is reserved');

export const Uuid = z.string().trim().toLowerCase().pipe(z.guid());

/** One of a few words, in any letter case. */
export const word = <const Words extends readonly [string, ...string[]]>(words: Words) =>
  z.preprocess((value) => (typeof value === 'string' ? value.trim().toLowerCase() : value), z.enum(words));

export const instant = (edge: 'start' | 'end' = 'start') =>
  z
    .string()
    .max(64)
    .transform((text, context) => {
      const at = parseInstant(text, edge);
      if (at !== undefined) return at;
      context.addIssue('must be a time with an offset, such as 2026-11-01T09:30:12Z, or a date such as 2026-11-01');
      return z.NEVER;
    })
    .meta({ description: `A time with an offset, or a date, which means the ${edge} of that day in UTC.` });

export const Timestamp = z.string().meta({ format: 'date-time' });

export const ActorSchema = z
  .discriminatedUnion('type', [
    z.object({ type: z.literal('service') }),
    z.object({ type: z.literal('token'), id: z.string() }),
    z.object({ type: z.literal('user'), id: z.string(), token: z.string() }),
  ])
  .meta({ id: 'Actor' });

export const PageSize = z.coerce.number().int().min(1).max(LIMITS.pageSize);

export const PageQuery = z.strictObject({
  limit: PageSize.default(50),
  cursor: z.string().max(200).optional(),
});

export const listOf = <Item extends z.ZodType>(item: Item) =>
  z.object({
    data: z.array(item),
    next_cursor: z.string().nullable(),
    behind: z.boolean().meta({ description: 'The view has not caught up with the log yet.' }),
  });

export const ProblemSchema = z
  .object({
    type: z.string(),
    title: z.string(),
    status: z.int(),
    code: z.string(),
    detail: z.string(),
    request_id: z.string(),
    errors: z.array(z.object({ field: z.string(), code: z.string(), message: z.string() })).optional(),
    retry_after: z.int().optional(),
    attempts: z.int().optional(),
    limit: z.int().optional(),
  })
  .meta({ id: 'Problem' });

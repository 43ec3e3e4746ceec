import { z } from 'zod';
import { LIMITS } from '../basics/limits.js';
import { OperatorError } from '../basics/operator-error.js';
import { readText } from '../basics/read-text.js';
import { Catalog } from './catalog.js';
import { DEFAULT_CATALOG } from './default-catalog.js';
import { TEST_EVENT } from './test-event.js';

const name = z
  .string()
  .trim()
  .regex(/^[a-z0-9][\w.:-]{0,99}$/i, 'must be up to 100 letters, digits and . _ : -');

const translated = z.strictObject({ en: z.string(), de: z.string() });

const distinct = (names: string[]) => new Set(names.map((text) => text.toLowerCase())).size === names.length;

const file = z.strictObject({
  brand: z
    .string()
    .trim()
    .regex(/^[a-z0-9][a-z0-9-]{0,39}$/i, 'goes into header names, so it must be letters, digits and hyphens')
    .prefault(DEFAULT_CATALOG.brand),
  plans: z
    .array(
      z.strictObject({
        id: name,
        name: z.string().trim().min(1),
        webhook_limit: z.int().min(0).max(LIMITS.webhooksPerWorkspace),
        adjustable: z.boolean().default(false),
      }),
    )
    .min(1)
    .refine((plans) => distinct(plans.map((plan) => plan.id)), 'names a plan twice')
    .prefault(DEFAULT_CATALOG.plans),
  groups: z.record(z.string(), translated).default({}),
  events: z
    .array(
      z.strictObject({
        name: name.refine((text) => text.toLowerCase() !== TEST_EVENT, `${TEST_EVENT} is reserved`),
        group: z.string().trim().min(1),
        description: translated,
        schema: z.record(z.string(), z.unknown()).optional(),
      }),
    )
    .min(1)
    .refine((events) => distinct(events.map((event) => event.name)), 'names an event twice'),
});

export function loadCatalog(path: string | undefined): Catalog {
  try {
    return new Catalog(file.parse(path === undefined ? DEFAULT_CATALOG : JSON.parse(readText(path))));
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : (error as Error).message;
    throw new OperatorError(`CATALOG_FILE cannot be used: ${cause}`);
  }
}

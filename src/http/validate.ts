import type { z } from 'zod';
import { type FieldError, Refusal } from '../basics/refusal.js';

const MOST_ERRORS = 20;

/** Parses, or throws a 422 that names each bad field. `whole` names the value itself. */
export function validate<Schema extends z.ZodType>(schema: Schema, value: unknown, whole: string): z.output<Schema> {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const errors = result.error.issues.flatMap((issue) => describe(issue, whole)).slice(0, MOST_ERRORS);
  const detail = errors.map(({ field, message }) => `${field}: ${message}`).join('; ');
  throw new Refusal(422, 'invalid_request', detail, { errors });
}

function describe(issue: z.core.$ZodIssue, whole: string): FieldError[] {
  const name = (path: PropertyKey[]) => path.join('.').slice(0, 200) || whole;
  if (issue.code === 'unrecognized_keys') {
    return issue.keys
      .slice(0, MOST_ERRORS)
      .map((key) => ({ field: name([...issue.path, key]), code: 'unknown_member', message: 'is not known here' }));
  }
  const code: unknown = issue.code === 'custom' ? issue.params?.code : issue.code;
  return [{ field: name(issue.path), code: typeof code === 'string' ? code : 'invalid', message: issue.message }];
}

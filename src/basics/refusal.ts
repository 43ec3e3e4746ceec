export interface FieldError {
  field: string;
  code: string;
  message: string;
}

export interface RefusalExtras {
  errors?: FieldError[];
  /** Seconds after which the same request may succeed. */
  retry_after?: number;
  attempts?: number;
  limit?: number;
}

/** A request that the service turns down. `code` is stable; the message names the cause. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    readonly extras: RefusalExtras = {},
  ) {
    super(message);
  }
}

export const notFound = (what: string) => new Refusal(404, 'not_found', `There is no such ${what}.`);

export const invalidField = (field: string, code: string, message: string) =>
  new Refusal(422, code, `${field}: ${message}`, { errors: [{ field, code, message }] });

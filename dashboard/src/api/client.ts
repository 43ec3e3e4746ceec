import createClient from 'openapi-fetch';
import type { components, paths } from '../../../dist/api';

export type Schemas = components['schemas'];

/** PUBLIC_URL as the browser sees it, and its path. Neither ends with a slash. */
export const PUBLIC_URL = document.baseURI.replace(/\/$/, '');
export const BASE = PUBLIC_URL.slice(location.origin.length);

export const W = '/v1/workspaces/{workspace}';
export const H = `${W}/webhooks/{id}`;

export const api = createClient<paths>({ baseUrl: PUBLIC_URL });

/** The service's refusal. One that comes from a proxy in front has a status and no problem document. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly problem: Partial<Schemas['Problem']>,
  ) {
    super(problem.detail ?? `HTTP ${status}`);
  }
}

export const hasStatus = (error: unknown, status: number) => error instanceof ApiError && error.status === status;

/** A call's answer, or its refusal as an exception. */
export async function answerOf<Data>(call: Promise<{ data?: Data; error?: unknown; response: Response }>) {
  const { data, error, response } = await call;
  if (!response.ok) throw new ApiError(response.status, typeof error === 'object' && error ? error : {});
  return data as Data;
}

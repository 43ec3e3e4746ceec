import { OperatorError } from '../basics/operator-error.js';

/** Calls a running service with one credential, and turns what goes wrong into a message for the terminal. */
export class ApiClient {
  constructor(
    readonly url: string,
    private readonly headers: Record<string, string> = {},
  ) {}

  static bearer(url: string, token: string): ApiClient {
    return new ApiClient(url, { authorization: `Bearer ${token}` });
  }

  async fetch(method: string, path: string, body?: object, signal?: AbortSignal): Promise<Response> {
    const headers = { ...this.headers, ...(body && { 'content-type': 'application/json' }) };
    const response = await fetch(this.url + path, {
      method,
      headers,
      body: body && JSON.stringify(body),
      signal,
    }).catch((error: unknown) => {
      const { message } = ((error as Error).cause ?? error) as Error;
      throw new OperatorError(`${this.url} cannot be reached (${message}). Is "serve" running there?`);
    });
    if (response.ok) return response;
    const { detail } = (await response.json().catch(() => ({}))) as { detail?: string };
    throw new OperatorError(`${this.url} answered ${response.status}. ${detail ?? 'Is this the URL of the service?'}`);
  }

  async json<Answer>(method: string, path: string, body?: object): Promise<Answer> {
    return (await (await this.fetch(method, path, body)).json()) as Answer;
  }
}

export const workspacePath = (workspace: string) => `/v1/workspaces/${encodeURIComponent(workspace)}`;

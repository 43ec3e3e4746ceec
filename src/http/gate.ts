import type { IncomingMessage, ServerResponse } from 'node:http';
import { parse } from 'node:querystring';
import { type CanActivate, type ExecutionContext, Inject, Injectable } from '@nestjs/common';
import { Authenticator } from '../access/authenticator.js';
import { LIMITS } from '../basics/limits.js';
import { notFound, Refusal } from '../basics/refusal.js';
import { SETTINGS, type Settings } from '../settings/settings.js';
import { readJson } from './read-body.js';
import { requestId } from './request-id.js';
import { type AdmittedRequest, type Call, ROUTE, type RouteSpec } from './route.js';
import { HostId, Uuid, WorkspaceId } from './schemas.js';
import { validate } from './validate.js';

/** Every request passes here: who is calling, whether they may, and then whether what they sent is sound. */
@Injectable()
export class Gate implements CanActivate {
  constructor(
    private readonly authenticator: Authenticator,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const spec = Reflect.getMetadata(ROUTE, context.getHandler()) as RouteSpec | undefined;
    if (!spec) throw new Refusal(403, 'forbidden', 'This route declares no access, so it is closed.');
    const http = context.switchToHttp();
    const request = http.getRequest<AdmittedRequest>();
    request.call = await this.admit(spec, request.params, request, http.getResponse<ServerResponse>());
    return true;
  }

  async admit<R extends RouteSpec>(
    spec: R,
    rawParams: Record<string, string>,
    request: IncomingMessage,
    response: ServerResponse,
  ): Promise<Call<R>> {
    const id = requestId(request, response);
    response.setHeader('cache-control', 'no-store');
    const workspace =
      rawParams.workspace === undefined ? null : validate(WorkspaceId, rawParams.workspace, 'workspace');
    const caller = await this.authenticator.admit(spec.access, workspace, request);

    const params = { ...rawParams };
    for (const name in params) if (name !== 'workspace') params[name] = checkParam(name, params[name]);
    const query = spec.query && validate(spec.query, queryOf(request), 'query');
    const headers = spec.headers && validate(spec.headers, request.headers, 'headers');
    const json = spec.body && (await readJson(request, spec.bodyBytes?.(this.settings) ?? LIMITS.bodyBytes));
    const body = spec.body && validate(spec.body, json?.value, 'body');
    const origin = { actor: caller.actor, request: id, workspace };
    return { params, query, headers, body, text: json?.text ?? '', caller, origin, request, response } as Call<R>;
  }
}

function checkParam(name: string, value: unknown): string {
  if (name === 'user_id') return validate(HostId, value, name);
  const id = Uuid.safeParse(value).data;
  if (id === undefined) throw notFound(`id: "${name}" must be a UUID`);
  return id;
}

/** A filter left empty, as forms send it, is no filter. A command's option, `dry_run` for one, is never dropped. */
function queryOf({ url = '', method }: IncomingMessage): object {
  const start = url.indexOf('?');
  const entries = start < 0 ? [] : Object.entries(parse(url.slice(start + 1)));
  return Object.fromEntries(entries.filter(([, value]) => value !== '' || method !== 'GET'));
}

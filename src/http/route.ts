import type { IncomingMessage, ServerResponse } from 'node:http';
import {
  applyDecorators,
  createParamDecorator,
  HttpCode,
  RequestMapping,
  RequestMethod,
  SetMetadata,
} from '@nestjs/common';
import type { z } from 'zod';
import type { Access, Caller } from '../access/caller.js';
import type { Origin, WorkspaceOrigin } from '../log/event-log.js';
import type { Settings } from '../settings/settings.js';

/** One declaration gives a route its access rule, its validation, its types and its OpenAPI entry. */
export interface RouteSpec {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** With parameters in braces. `workspace` and `user_id` are the host's ids, and any other is a UUID. */
  path: string;
  /** Who may call it. */
  access: readonly Access[];
  /** The operation id in OpenAPI. */
  name: string;
  summary: string;
  query?: z.ZodObject;
  /** With lower-case names. */
  headers?: z.ZodObject;
  body?: z.ZodType;
  /** For OpenAPI, where the handler checks more of the body than `body` does. */
  documentedBody?: z.ZodType;
  bodyBytes?: (settings: Settings) => number;
  /** 200 unless given, or 204 without a `response`. */
  status?: number;
  /** Further statuses that come with `response`. */
  otherStatuses?: readonly number[];
  response?: z.ZodType;
  /** For a response that is not JSON. */
  responseType?: string;
}

type ParamNames<Path> = Path extends `${string}{${infer Name}}${infer Rest}` ? Name | ParamNames<Rest> : never;

type Parsed<R, Part extends string> = R extends Record<Part, z.ZodType> ? z.output<R[Part]> : undefined;

/** A request that has been admitted and checked. */
export interface Call<R extends RouteSpec = RouteSpec> {
  params: Record<ParamNames<R['path']>, string>;
  query: Parsed<R, 'query'>;
  headers: Parsed<R, 'headers'>;
  body: Parsed<R, 'body'>;
  /** The body as it was sent. */
  text: string;
  caller: Caller;
  origin: 'workspace' extends ParamNames<R['path']> ? WorkspaceOrigin : Origin;
  request: IncomingMessage;
  response: ServerResponse;
}

export type Reply<R extends RouteSpec> = Promise<Parsed<R, 'response'>>;

export const W = '/v1/workspaces/{workspace}';
export const H = `${W}/webhooks/{id}`;

export const ROUTE = Symbol('route');

export const statusOf = (spec: RouteSpec) => spec.status ?? (spec.response ? 200 : 204);

/** Keeps a declaration's literal types. */
export const route = <const R extends RouteSpec>(spec: R) => spec;

export const Route = (spec: RouteSpec) =>
  applyDecorators(
    RequestMapping({ path: spec.path.replace(/{(\w+)}/g, ':$1'), method: RequestMethod[spec.method] }),
    HttpCode(statusOf(spec)),
    SetMetadata(ROUTE, spec),
  );

export type AdmittedRequest = IncomingMessage & { params: Record<string, string>; call?: unknown };

/** Hands a controller method its `Call`. */
export const Input = createParamDecorator((_, context) => context.switchToHttp().getRequest<AdmittedRequest>().call);

import { STATUS_CODES } from 'node:http';
import type { Type } from '@nestjs/common';
import { z } from 'zod';
import { createDocument, type ZodOpenApiOperationObject, type ZodOpenApiPathsObject } from 'zod-openapi';
import { VERSION } from '../basics/version.js';
import { ROUTE, type RouteSpec, statusOf } from './route.js';
import { ProblemSchema } from './schemas.js';

function routesOf(controller: Type): RouteSpec[] {
  const methods = Object.values(Object.getOwnPropertyDescriptors(controller.prototype as object));
  return methods.flatMap(({ value }) => (Reflect.getMetadata(ROUTE, value as object) as RouteSpec | undefined) ?? []);
}

function operation(spec: RouteSpec, tag: string): ZodOpenApiOperationObject {
  const params = [...spec.path.matchAll(/{(\w+)}/g)].map(([, name = '']) => [name, z.string()] as const);
  const body = spec.documentedBody ?? spec.body;
  const content = spec.response && { [spec.responseType ?? 'application/json']: { schema: spec.response } };
  const statuses = [statusOf(spec), ...(spec.otherStatuses ?? [])];
  const byToken = spec.access.some((who) => who !== 'user' && who !== 'anyone');
  return {
    operationId: spec.name,
    tags: [tag],
    summary: spec.summary,
    description: `Open to: ${spec.access.join(', ')}.`,
    'x-access': spec.access,
    security: [...(byToken ? [{ token: [] }] : []), ...(spec.access.includes('user') ? [{ cookie: [] }] : [])],
    requestParams: {
      path: z.object(Object.fromEntries(params)),
      ...(spec.query && { query: spec.query }),
      ...(spec.headers && { header: spec.headers }),
    },
    requestBody: body && { required: true, content: { 'application/json': { schema: body } } },
    responses: {
      ...Object.fromEntries(statuses.map((status) => [status, { description: STATUS_CODES[status], content }])),
      default: { description: 'A problem', content: { 'application/problem+json': { schema: ProblemSchema } } },
    },
  };
}

/** The document for the routes that these controllers declare. */
export function openApiDocument(controllers: readonly Type[], publicUrl: string): object {
  const paths: ZodOpenApiPathsObject = {};
  for (const controller of controllers) {
    for (const spec of routesOf(controller)) {
      const tag = controller.name.replace(/Controller$/, '');
      paths[spec.path] = { ...paths[spec.path], [spec.method.toLowerCase()]: operation(spec, tag) };
    }
  }
  return createDocument({
    openapi: '3.1.0',
    info: { title: 'LinkHarbor Webhooks', version: VERSION },
    servers: [{ url: publicUrl }],
    components: {
      securitySchemes: {
        token: { type: 'http', scheme: 'bearer', description: 'The admin token may do what any other token may.' },
        cookie: {
          type: 'apiKey',
          in: 'cookie',
          name: 'lh_session',
          description: 'Set by POST /v1/sign-in. Its name ends in a digest of the workspace.',
        },
      },
    },
    paths,
  });
}

import { Ajv2020 } from 'ajv/dist/2020.js';
import formats from 'ajv-formats';
import type { Response } from 'supertest';
import { client } from '../../support/api.js';
import type { Service } from '../../support/service.js';
import { read } from './answers.js';

export interface Operation {
  method: 'get' | 'post' | 'put' | 'patch' | 'delete';
  path: string;
  /** Such as `GET H/deliveries/{}`, where W stands for a workspace's path and H for a webhook's. */
  name: string;
  access: string[] | undefined;
  parameters: any[];
  /** The schemas of the query, as one object, and of the body. */
  query: any;
  body: any;
  responses: any;
}

/** What the running service says of itself, so that a new route is tested without being listed anywhere. */
export async function describedApi(service: Service) {
  const { paths, components } = await read(client(service.url), '/openapi.json');
  const ajv = formats.default(new Ajv2020({ strict: false }));
  const validators = new Map<object, ReturnType<typeof ajv.compile>>();

  const operations = Object.entries<any>(paths).flatMap(([path, methods]) =>
    Object.entries<any>(methods).map(([method, operation]): Operation => {
      const short = path
        .replace(/{\w+}/g, '{}')
        .replace(/^\/v1\/workspaces\/{}/, 'W')
        .replace('W/webhooks/{}', 'H');
      const inQuery = (operation.parameters ?? []).filter((parameter: any) => parameter.in === 'query');
      return {
        method: method as Operation['method'],
        path,
        name: `${method.toUpperCase()} ${short}`,
        access: operation['x-access'],
        parameters: operation.parameters ?? [],
        query: {
          type: 'object',
          properties: Object.fromEntries(inQuery.map(({ name, schema }: any) => [name, schema])),
          required: inQuery.filter(({ required }: any) => required).map(({ name }: any) => name),
        },
        body: operation.requestBody?.content['application/json'].schema,
        responses: operation.responses,
      };
    }),
  );

  return {
    operations,
    schemas: components.schemas,

    /** How an answer departs from the description, if it does. */
    departure({ responses }: Operation, { status, type, body, text }: Response): string | undefined {
      const described = responses[status] ?? (status >= 400 ? responses.default : undefined);
      if (!described) return 'the status is not described';
      if (!described.content) return text ? 'no body is described' : undefined;
      const schema = Object.entries<any>(described.content).find(([name]) => name.startsWith(type))?.[1].schema;
      if (!schema) return `${type} is not described`;
      if (!/[/+]json$/.test(type)) return undefined;
      if (!validators.has(schema)) validators.set(schema, ajv.compile({ ...schema, components }));
      const validate = validators.get(schema)!;
      return validate(body) ? undefined : ajv.errorsText(validate.errors);
    },
  };
}

export type DescribedApi = Awaited<ReturnType<typeof describedApi>>;

import { Controller } from '@nestjs/common';
import { z } from 'zod';
import { type Reply, Route, route } from '../http/route.js';
import { Catalog } from './catalog.js';

const Translated = z.object({ en: z.string(), de: z.string() });

const getCatalog = route({
  name: 'getCatalog',
  method: 'GET',
  path: '/v1/catalog',
  access: ['anyone'],
  summary: 'The event types and the plans',
  response: z
    .object({
      brand: z.string(),
      plans: z.array(z.object({ id: z.string(), name: z.string(), webhook_limit: z.int(), adjustable: z.boolean() })),
      groups: z.record(z.string(), Translated).meta({ description: 'Labels. A group without one goes by its name.' }),
      events: z.array(
        z.object({
          name: z.string(),
          group: z.string(),
          description: Translated,
          schema: z.record(z.string(), z.unknown()).optional(),
        }),
      ),
    })
    .meta({ id: 'Catalog' }),
});

@Controller()
export class CatalogController {
  constructor(private readonly catalog: Catalog) {}

  @Route(getCatalog)
  get(): Awaited<Reply<typeof getCatalog>> {
    return this.catalog.content;
  }
}

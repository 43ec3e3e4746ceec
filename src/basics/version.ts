import { createRequire } from 'node:module';

export const VERSION = (createRequire(import.meta.url)('linkharbor-webhooks/package.json') as { version: string })
  .version;

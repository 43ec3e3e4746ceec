// Writes the API's types from the built service's OpenAPI document, for the dashboard and for the package's users.
import { writeFileSync } from 'node:fs';
import openapiTS, { astToString } from 'openapi-typescript';
import { CONTROLLERS } from '../dist/src/app/features.js';
import { openApiDocument } from '../dist/src/http/openapi.js';

const document = openApiDocument(CONTROLLERS, 'http://127.0.0.1:3000');
const types = await openapiTS(document, { defaultNonNullable: false });
writeFileSync(new URL('../dist/api.d.ts', import.meta.url), astToString(types));

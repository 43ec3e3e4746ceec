import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import express, { type Router } from 'express';

// Addresses are relative, so that the page works under a path too.
const PAGE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>LinkHarbor Webhooks API</title>
<link rel="icon" href="docs/favicon-32x32.png">
<link rel="stylesheet" href="docs/swagger-ui.css">
<div id="api"></div>
<script src="docs/swagger-ui-bundle.js"></script>
<script src="docs/start.js"></script>
</html>`;

const START = `SwaggerUIBundle({ url: 'openapi.json', dom_id: '#api', validatorUrl: null, deepLinking: true });`;

const ASSETS = ['swagger-ui.css', 'swagger-ui-bundle.js', 'favicon-32x32.png'];

/** The OpenAPI document and a page to browse it. Both are public, and the document is made when first asked for. */
export function apiDocs(makeDocument: () => object): Router {
  const root = dirname(fileURLToPath(import.meta.resolve('swagger-ui-dist/package.json')));
  const router = express.Router({ strict: true });
  let document: object | undefined;
  router.get('/openapi.json', (_, response) => response.json((document ??= makeDocument())));
  router.get('/docs', (_, response) => response.type('html').send(PAGE));
  router.get('/docs/', (_, response) => response.redirect('../docs'));
  router.get('/docs/start.js', (_, response) => response.type('js').send(START));
  for (const asset of ASSETS) router.get(`/docs/${asset}`, (_, response) => response.sendFile(asset, { root }));
  return router;
}

import { readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import express, { type Router } from 'express';

const BUILT = new URL('../../dashboard/', import.meta.url);

/** Listed one by one, so that any other path stays a problem document. */
const PAGES = ['/', '/sign-in', '/audit', /^\/workspaces\/./];

/** The built dashboard. `base` is the path of PUBLIC_URL, from which the page finds its assets, routes and API. */
export function dashboardPages(base: string): Router {
  const router = express.Router();
  // Each asset has a hash of its content in its name.
  router.use('/assets', express.static(fileURLToPath(new URL('assets', BUILT)), { immutable: true, maxAge: '1y' }));
  router.get(PAGES, async (_, response) => {
    const page = await readFile(new URL('index.html', BUILT), 'utf8').catch(() => undefined);
    response.set('cache-control', 'no-store');
    if (page === undefined) response.status(503).type('text').send('The dashboard is not built. Run: npm run build');
    else response.type('html').send(page.replace('<base href="/"', `<base href="${base}/"`));
  });
  return router;
}

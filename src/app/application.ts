import type { RequestListener } from 'node:http';
import type { NestApplicationOptions } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { ExpressAdapter } from '@nestjs/platform-express';
import express from 'express';
import helmet from 'helmet';
import { dashboardPages } from '../dashboard/dashboard-pages.js';
import { apiDocs } from '../http/api-docs.js';
import { openApiDocument } from '../http/openapi.js';
import { PublishShortcut } from '../publishing/publish-shortcut.js';
import { AppModule, type Foundation } from './app.module.js';
import { CONTROLLERS } from './features.js';

const SELF = ["'self'"];
const NONE = ["'none'"];

const securityHeaders = helmet({
  contentSecurityPolicy: {
    useDefaults: false,
    directives: {
      defaultSrc: SELF,
      imgSrc: [...SELF, 'data:'],
      baseUri: SELF,
      formAction: SELF,
      objectSrc: NONE,
      frameAncestors: NONE,
    },
  },
  // That is for whoever ends TLS to decide, since it binds their whole domain.
  strictTransportSecurity: false,
  xFrameOptions: { action: 'deny' },
});

/** Builds the Nest application, starts its background work, and gives the function that serves requests. */
export async function startApplication(foundation: Foundation, onClose: (close: () => Promise<void>) => void) {
  const { PUBLIC_URL } = foundation.settings;
  const base = new URL(PUBLIC_URL).pathname.replace(/\/$/, '');
  const web = express().disable('etag').set('query parser', false);
  web.use(
    securityHeaders,
    apiDocs(() => openApiDocument(CONTROLLERS, PUBLIC_URL)),
    dashboardPages(base),
  );

  const options: NestApplicationOptions = { bodyParser: false, logger: false, abortOnError: false };
  const app = await NestFactory.create(AppModule.on(foundation), new ExpressAdapter(web), options);
  await app.init();
  onClose(() => app.close());

  const shortcut = app.get(PublishShortcut);
  const handler: RequestListener = (request, response) => {
    const url = request.url ?? '';
    // A proxy may pass PUBLIC_URL's path on or cut it off.
    if (base && `${url}/`.startsWith(`${base}/`)) request.url = url.slice(base.length) || '/';
    if (!shortcut.take(request, response)) web(request, response);
  };
  return handler;
}

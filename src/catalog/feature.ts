import type { Feature } from '../basics/feature.js';
import { CatalogController } from './catalog.controller.js';

export const catalog: Feature = { controllers: [CatalogController] };

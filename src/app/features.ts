import { access } from '../access/feature.js';
import { alerts } from '../alerts/feature.js';
import { audit } from '../audit/feature.js';
import type { Feature } from '../basics/feature.js';
import { bulkRetry } from '../bulk-retry/feature.js';
import { catalog } from '../catalog/feature.js';
import { deliveries } from '../deliveries/feature.js';
import { dispatch } from '../dispatch/feature.js';
import { erasure } from '../erasure/feature.js';
import { health } from '../health/feature.js';
import { metrics } from '../metrics/feature.js';
import { plans } from '../plans/feature.js';
import { publishing } from '../publishing/feature.js';
import { verification } from '../verification/feature.js';
import { webhooks } from '../webhooks/feature.js';

/** In the order in which the API's description lists them. */
export const FEATURES: Feature[] = [
  publishing,
  webhooks,
  deliveries,
  bulkRetry,
  verification,
  plans,
  access,
  audit,
  erasure,
  catalog,
  health,
  metrics,
  alerts,
  dispatch,
];

export const CONTROLLERS = FEATURES.flatMap((feature) => feature.controllers ?? []);

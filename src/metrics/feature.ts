import type { Feature } from '../basics/feature.js';
import { MetricsController } from './metrics.controller.js';
import { Metrics } from './metrics.js';

export const metrics: Feature = { controllers: [MetricsController], providers: [Metrics] };

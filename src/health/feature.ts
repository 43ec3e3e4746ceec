import type { Feature } from '../basics/feature.js';
import { HealthController } from './health.controller.js';

export const health: Feature = { controllers: [HealthController] };

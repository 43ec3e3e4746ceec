import type { Feature } from '../basics/feature.js';
import { VerificationController } from './verification.controller.js';

export const verification: Feature = { controllers: [VerificationController] };

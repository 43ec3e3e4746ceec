import type { Feature } from '../basics/feature.js';
import { ChangePlanHandler } from './change-plan.js';
import { PlansController } from './plans.controller.js';

export const plans: Feature = { controllers: [PlansController], providers: [ChangePlanHandler] };

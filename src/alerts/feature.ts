import type { Feature } from '../basics/feature.js';
import { AlertSender } from './alert-sender.js';
import { Alerter } from './alerter.js';
import { HealthWatch } from './health-watch.js';

export const alerts: Feature = { providers: [Alerter, AlertSender, HealthWatch] };

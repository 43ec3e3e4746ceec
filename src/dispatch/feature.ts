import type { Feature } from '../basics/feature.js';
import { Backlog } from './backlog.js';
import { Courier } from './courier.js';
import { ClaimDeliveryHandler, RecordResultHandler } from './dispatch-commands.js';
import { Dispatcher } from './dispatcher.js';
import { Endpoints } from './endpoints.js';
import { Recovery } from './recovery.js';
import { RetryOnScheduleHandler } from './retry-on-schedule.js';

export const dispatch: Feature = {
  providers: [
    Backlog,
    Courier,
    ClaimDeliveryHandler,
    RecordResultHandler,
    Dispatcher,
    Endpoints,
    Recovery,
    RetryOnScheduleHandler,
  ],
};

import type { Feature } from '../basics/feature.js';
import { EventsController } from './events.controller.js';
import { Intake } from './intake.js';
import { PublishEventHandler } from './publish-event.js';
import { PublishShortcut } from './publish-shortcut.js';
import { Publisher } from './publisher.js';

export const publishing: Feature = {
  controllers: [EventsController],
  providers: [EventsController, Intake, PublishEventHandler, PublishShortcut, Publisher],
};

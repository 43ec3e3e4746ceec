import type { Feature } from '../basics/feature.js';
import { Chores } from './chores.js';
import { Eraser } from './eraser.js';
import { CloseWorkspaceHandler, ErasePayloadHandler } from './erasure-commands.js';
import { ErasureFinisher } from './erasure-finisher.js';
import { ErasureController } from './erasure.controller.js';
import { Retention } from './retention.js';
import { WorkspaceSweeper } from './workspace-sweeper.js';

export const erasure: Feature = {
  controllers: [ErasureController],
  providers: [Chores, Eraser, WorkspaceSweeper, ErasureFinisher, Retention, ErasePayloadHandler, CloseWorkspaceHandler],
};

import type { Feature } from '../basics/feature.js';
import { AuditController } from './audit.controller.js';
import { ExplainChainHandler } from './explain-chain.js';
import { AuditExportController } from './export/export.controller.js';
import { Exporter } from './export/exporter.js';
import { GetPastWorkspaceHandler } from './get-past-workspace.js';
import { ListHistoryHandler } from './list-history.js';
import { Redactor } from './redactor.js';

export const audit: Feature = {
  controllers: [AuditController, AuditExportController],
  providers: [Redactor, Exporter, ListHistoryHandler, GetPastWorkspaceHandler, ExplainChainHandler],
};

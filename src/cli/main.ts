#!/usr/bin/env node
import { Command } from 'commander';
import { OperatorError } from '../basics/operator-error.js';
import { VERSION } from '../basics/version.js';
import { LogUnavailable } from '../log/event-log.js';
import { ViewsUnavailable } from '../views/view-store.js';
import { addAuditCommands } from './audit.js';
import { addMaintenanceCommands } from './maintenance.js';

const program = new Command('linkharbor-webhooks')
  .description('Sends signed webhooks, and can prove afterwards what happened. Settings come from the environment.')
  .version(VERSION)
  .showHelpAfterError();

// Each command loads its own code, so that the small ones start quickly.
program
  .command('serve')
  .description('run the API, the dashboard, the dispatcher and the projections')
  .action(async () => (await import('./serve.js')).serve());

addMaintenanceCommands(program);
addAuditCommands(program);

function explain(error: unknown): unknown {
  if (error instanceof LogUnavailable) return `The event log cannot be used. ${error.message}`;
  if (error instanceof ViewsUnavailable) return `The views cannot be used. ${error.message}`;
  return error instanceof OperatorError ? error.message : error;
}

try {
  await program.parseAsync();
} catch (error) {
  console.error(explain(error));
  process.exit(1);
}

#!/usr/bin/env node
import { Command, InvalidArgumentError, Option } from 'commander';
import { OperatorError } from '../basics/operator-error.js';
import { VERSION } from '../basics/version.js';
import { LogUnavailable } from '../log/event-log.js';
import { ViewsUnavailable } from '../views/view-store.js';
import { addAuditCommands } from './audit.js';
import type { ListenOptions } from './listen.js';
import { addMaintenanceCommands } from './maintenance.js';
import type { SignInOptions } from './sign-in.js';

const between = (min: number, max: number) => (text: string) => {
  const value = Number(text);
  if (Number.isInteger(value) && value >= min && value <= max) return value;
  throw new InvalidArgumentError(`It must be a whole number from ${min} to ${max}.`);
};

const program = new Command('linkharbor-webhooks')
  .description('Sends signed webhooks, and can prove afterwards what happened. Settings come from the environment.')
  .version(VERSION)
  .showHelpAfterError();

// Each command loads its own code, so that the small ones start quickly.
program
  .command('serve')
  .description('run the API, the dashboard, the dispatcher and the projections')
  .action(async () => (await import('./serve.js')).serve());

program
  .command('demo')
  .description('serve throwaway data, with local receivers and sample traffic')
  .action(async () => (await import('./demo.js')).demo());

program
  .command('sign-in')
  .description("print a link to a workspace's dashboard on the running service")
  .argument('<workspace>')
  .option('--plan <plan>', 'set the plan first')
  .option('--user <id>', 'the user that the history will name', 'operator')
  .option('--locale <tag>', "the dashboard's language: en or de")
  .action(async (workspace: string, options: SignInOptions) =>
    (await import('./sign-in.js')).signIn(workspace, options),
  );

program
  .command('listen')
  .description('run a local HTTPS receiver that verifies and prints deliveries')
  .option('--port <port>', 'where it listens', between(0, 65535), 4443)
  .option('--status <code>', 'what it answers', between(200, 599), 200)
  .addOption(new Option('--secret <secret>', "the webhook's signing secret").env('WEBHOOK_SECRET'))
  .action(async (options: ListenOptions) => (await import('./listen.js')).listen(options));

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

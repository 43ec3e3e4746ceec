import type { Command } from 'commander';

export function addMaintenanceCommands(program: Command): void {
  program
    .command('rebuild')
    .description('rebuild the views from the log; the service may keep running, and nothing is sent')
    .action(async () => (await import('./rebuild.js')).rebuildViews());

  program
    .command('migrate')
    .description('copy the embedded log in DATA_DIR into the empty EventStoreDB at EVENTSTORE_URL, and check the copy')
    .action(async () => (await import('./migrate.js')).migrateLog());
}

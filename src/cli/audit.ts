import type { Command } from 'commander';

export function addAuditCommands(_program: Command): void {
  // Declares its commands on the program.
}

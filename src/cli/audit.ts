import { type Command, Option } from 'commander';

export interface SourceOptions {
  url?: string;
  token?: string;
  workspace?: string;
}

export interface ExportOptions extends SourceOptions {
  from?: string;
  to?: string;
  format?: string;
  output?: string;
}

export interface VerifyOptions extends SourceOptions {
  publicKey?: string;
  database?: boolean;
  views?: boolean;
}

const withSource = (command: Command) =>
  command
    .addOption(
      new Option('--url <url>', "the service's URL; without it, the stores are read directly").env('AUDIT_URL'),
    )
    .addOption(new Option('--token <token>', "an auditor's token; the variable keeps it out of ps").env('AUDIT_TOKEN'))
    .option('--workspace <id>', 'one workspace only');

export function addAuditCommands(program: Command): void {
  const audit = program.command('audit').description('export the history, or verify it');

  withSource(audit.command('export'))
    .description('write the history to a signed NDJSON file, or to CSV')
    .option('--from <time>', 'a time with an offset, or a date, which means the start of that day in UTC')
    .option('--to <time>', 'a time with an offset, or a date, which means the end of that day in UTC')
    .option('--format <format>', 'ndjson or csv (default: csv for a .csv file, else ndjson)')
    .option('-o, --output <file>', 'a new file (default: standard output)')
    .action(async (options: ExportOptions) => (await import('./audit-export.js')).exportHistory(options));

  withSource(audit.command('verify'))
    .description('check the log against its invariants, and an earlier export against its signature and the log')
    .argument('[file]', 'an earlier export; without --url or --database it is checked offline')
    .addOption(new Option('--public-key <hex>', 'the key that exports must be signed with').env('AUDIT_PUBLIC_KEY'))
    .option('--database', "read the stores that the service's settings name")
    .option('--views', 'also compare the views with a fresh replay; implies --database')
    .addHelpText('after', '\nExits with 0 if all is well, 2 on a finding, and 1 if a check could not be made.')
    .action(async (file: string | undefined, options: VerifyOptions, command: Command) => {
      // An option that was typed outweighs a variable.
      if ((options.database ?? options.views) && command.getOptionValueSource('url') === 'env') delete options.url;
      await (await import('./audit-verify.js')).verifyHistory(file, options);
    });
}

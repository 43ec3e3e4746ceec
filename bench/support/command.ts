import { writeFileSync } from 'node:fs';
import { cpus, totalmem } from 'node:os';
import { Command, InvalidArgumentError, Option } from 'commander';
import type { Env, Stack } from '../../test/support/service.js';

export interface CommonOptions {
  stack: Stack | 'both';
  set: Env;
  json?: string;
}

/** Parses a number above zero, and no larger than `most`. */
export const upTo = (most: number) => (text: string) => {
  if (Number(text) > 0 && Number(text) <= most) return Number(text);
  throw new InvalidArgumentError(`It must be above 0 and at most ${most}.`);
};

export const countUpTo = (most: number) => (text: string) => Math.ceil(upTo(most)(text));

/** An option that takes some of `names`, with commas between. */
export const someOf = (flag: string, names: readonly string[]) =>
  new Option(`${flag} <names>`, `some of ${names.join(',')}`).default(names, 'all').argParser((text) => {
    const chosen = text.split(',').map((name) => name.trim().toLowerCase());
    if (chosen.every((name) => names.includes(name))) return names.filter((name) => chosen.includes(name));
    throw new InvalidArgumentError(`Choose from ${names.join(', ')}.`);
  });

function addSetting(text: string, settings: Env): Env {
  const [, name, value] = /^(\w+)=(.*)$/.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError('It must look like NAME=value.');
  return { ...settings, [name]: value };
}

export const benchCommand = (name: string, description: string) =>
  new Command(`npm run ${name} --`)
    .description(description)
    .addOption(new Option('--stack <name>', 'the stores').choices(['embedded', 'production', 'both']).default('both'))
    .option('--set <NAME=value>', 'a setting of the service; may be repeated', addSetting, {})
    .option('--json <file>', 'also write the figures to a file');

const cleanUps: (() => unknown)[] = [];

/** Runs when the enclosing `scoped` or the command ends, however it ends. The last one added goes first. */
export const defer = (cleanUp: () => unknown) => void cleanUps.push(cleanUp);

let unwinding = Promise.resolve();

/** One at a time: an interrupt also makes the work fail, and neither may exit while the other still cleans up. */
const unwind = (depth: number) =>
  (unwinding = unwinding.then(async () => {
    while (cleanUps.length > depth) await Promise.resolve().then(cleanUps.pop()).catch(console.error);
  }));

export async function scoped<T>(work: () => Promise<T>): Promise<T> {
  const depth = cleanUps.length;
  try {
    return await work();
  } finally {
    await unwind(depth);
  }
}

/** Runs a benchmark, cleans up, and exits. What `work` gives goes into the JSON file. */
export async function run(options: CommonOptions, work: () => Promise<unknown>): Promise<never> {
  const abort = (reason: unknown) => {
    console.error(reason);
    void unwind(0).then(() => process.exit(1));
  };
  for (const event of ['SIGINT', 'SIGTERM', 'uncaughtException']) process.on(event, abort);

  const machine = `${cpus().length} × ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}`;
  console.log(machine);
  try {
    const results = await scoped(work);
    if (options.json) writeFileSync(options.json, `${JSON.stringify({ machine, options, results }, null, 2)}\n`);
  } catch (error) {
    console.error(error);
    process.exitCode = 1;
  }
  process.exit();
}

import { execFileSync, spawnSync } from 'node:child_process';

export const canLimitFiles = spawnSync('prlimit', ['--version']).status === 0;
if (!canLimitFiles) process.stderr.write('\n!!! SKIPPED: the tests of a full disk, because prlimit was not found.\n');

/** Makes a process's writes beyond this offset fail, in every file. */
export const limitFiles = ({ pid }: { pid?: number }, bytes: number | 'unlimited') =>
  execFileSync('prlimit', ['--pid', String(pid), `--fsize=${bytes}:`]);

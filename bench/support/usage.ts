import { readFileSync } from 'node:fs';

/** Linux reports times in hundredths of a second, whatever the kernel's own tick. */
const MICROSECONDS_PER_TICK = 10_000;

/** User and system time of all threads, with that of children that have ended. */
export function cpuMicroseconds(pid: number): number {
  const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  const ticks = stat
    .slice(stat.lastIndexOf(')') + 2)
    .split(' ')
    .slice(11, 15);
  return ticks.reduce((sum, value) => sum + Number(value), 0) * MICROSECONDS_PER_TICK;
}

function megabytes(pid: number, field: string): number {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  return (Number(new RegExp(`${field}:\\s+(\\d+) kB`).exec(status)?.[1]) * 1024) / 1e6;
}

export const residentMb = (pid: number) => megabytes(pid, 'VmRSS');

/** The most that the process has ever held, which no sampling can miss. */
export const peakResidentMb = (pid: number) => megabytes(pid, 'VmHWM');

import { setTimeout as sleep } from 'node:timers/promises';
import type { Harbor } from './harbor.js';
import type { Workload } from './load.js';
import { startMeasuring } from './measure.js';
import type { Receiver } from './receiver.js';
import { check, figure, median, progress } from './report.js';
import { peakResidentMb, residentMb } from './usage.js';

export const MOST_LOADED_MB = 512;
const MOST_IDLE_MB = 200;
/** Flat means that the last quarter's median is at most this many times the second quarter's. */
const MOST_GROWTH = 1.1;
const PROGRESS_EVERY_S = 15;

/** Of a service that has only just started. */
export async function checkIdleMemory(harbor: Harbor): Promise<number> {
  await sleep(3000);
  const idleMb = residentMb(harbor.pid);
  check(idleMb < MOST_IDLE_MB, `${figure(idleMb)} MB idle (under ${MOST_IDLE_MB})`);
  return idleMb;
}

/** Runs a long load, and notes the service's memory and the arrivals so far each second. */
export async function measureWithMemory(harbor: Harbor, receiver: Receiver, load: Workload) {
  const samples: { mb: number; deliveries: number }[] = [];
  const { tally, finished } = startMeasuring(harbor, receiver, load);
  const timer = setInterval(() => {
    const [mb, deliveries] = [residentMb(harbor.pid), tally.requests];
    if (samples.push({ mb, deliveries }) % PROGRESS_EVERY_S > 0) return;
    progress(`${samples.length} s: ${figure(deliveries)} deliveries, ${figure(mb)} MB`);
  }, 1000);
  const result = await finished.finally(() => clearInterval(timer));
  return { ...result, tally, samples, peakMb: peakResidentMb(harbor.pid) };
}

export function checkLoadedMemory({ samples, peakMb, seconds }: Awaited<ReturnType<typeof measureWithMemory>>): void {
  check(
    peakMb < MOST_LOADED_MB,
    `${figure(peakMb)} MB at most in ${figure(seconds)} s of load (under ${MOST_LOADED_MB})`,
  );
  if (samples.length < 8) return console.log('- not judged: the load was too short to tell whether memory is flat');
  const quarters = [0, 1, 2, 3].map((quarter) =>
    median(samples.slice((quarter * samples.length) / 4, ((quarter + 1) * samples.length) / 4).map(({ mb }) => mb)),
  );
  check(
    quarters[3]! <= quarters[1]! * MOST_GROWTH,
    `${quarters.map((mb) => figure(mb)).join(', ')} MB by quarter (the last at most ${MOST_GROWTH} times the second)`,
  );
}

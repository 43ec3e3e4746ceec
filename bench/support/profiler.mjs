// Loaded into the service. One SIGUSR2 starts V8's CPU profiler, and the next sends the profile to the benchmark.
import { Session } from 'node:inspector/promises';
import { isMainThread } from 'node:worker_threads';

let session;

async function toggle() {
  if (session) {
    const { profile } = await session.post('Profiler.stop');
    session.disconnect();
    session = undefined;
    process.send(profile);
  } else {
    session = new Session();
    session.connect();
    await session.post('Profiler.enable');
    await session.post('Profiler.start');
    process.send('profiling');
  }
}

if (isMainThread) process.on('SIGUSR2', toggle);

import { tuneHeap } from '../app/heap.js';
import { startService } from '../app/service.js';
import { credentialsFile } from '../settings/credentials.js';
import { loadSettings } from '../settings/environment.js';
import { COMMAND } from './invocation.js';
import { stopOnSignal } from './signals.js';

export async function serve(): Promise<void> {
  tuneHeap();
  const starting = startService(loadSettings());
  // Deliveries may be under way before the start is complete.
  stopOnSignal(async () => (await starting).stop());
  const { settings, firstStart } = await starting;
  // Standard output is kept for the JSON log.
  if (firstStart) {
    console.error(`
LinkHarbor Webhooks is running at ${settings.PUBLIC_URL}

Generated credentials are in ${credentialsFile(settings)}
Back that file up: without the master key, the log cannot be opened.

Next, in another terminal:
  ${COMMAND} sign-in acme --plan pro   # a link to the dashboard
  ${COMMAND} listen                    # a local receiver to try it with

The API is described at ${settings.PUBLIC_URL}/docs
`);
  }
}

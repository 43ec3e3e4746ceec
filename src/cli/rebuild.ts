import { openStoresBeside } from '../app/stores.js';
import { loadSettings } from '../settings/environment.js';
import { rebuild } from '../views/rebuild.js';
import { counted, showProgress } from './progress.js';

export async function rebuildViews(): Promise<void> {
  const { log, generations, close } = await openStoresBeside(loadSettings());
  try {
    const count = await rebuild(generations, log, showProgress('Replaying events into new views', await log.head()));
    console.log(`Rebuilt the views from ${counted(count)} events. They are in use now.`);
  } finally {
    await close();
  }
}

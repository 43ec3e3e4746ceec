import {
  findEventStore,
  findMongo,
  freshMongoUrl,
  type Server,
  startEventStore,
  startMongo,
} from '../../test/support/servers.js';
import type { Env, Stack } from '../../test/support/service.js';
import { type CommonOptions, defer, scoped } from './command.js';
import { heading, skip } from './report.js';

/** The server's own defaults. The tests' smaller values would make it read from disk what it usually has in memory. */
const FULL_SIZE = {
  '--chunk-size': 268_435_456,
  '--chunks-cache-size': 536_871_424,
  '--stream-existence-filter-size': 256_000_000,
};

export interface Stores {
  env: Env;
  servers: { EventStoreDB?: Server; MongoDB?: Server };
}

export async function startStores(stack: Stack): Promise<Stores> {
  if (stack === 'embedded') return { env: {}, servers: {} };
  const EventStoreDB = await startEventStore({ args: Object.entries(FULL_SIZE).flat().map(String) });
  defer(() => EventStoreDB.stop());
  const MongoDB = await startMongo();
  defer(() => MongoDB.stop());
  return {
    env: { EVENTSTORE_URL: EventStoreDB.url, MONGODB_URL: freshMongoUrl(MongoDB.url) },
    servers: { EventStoreDB, MongoDB },
  };
}

/** Those that were asked for and can run here. */
export function chosenStacks({ stack }: CommonOptions): Stack[] {
  const stacks: Stack[] = stack === 'both' ? ['embedded', 'production'] : [stack];
  if (!stacks.includes('production') || (findEventStore() && findMongo())) return stacks;
  skip('the production stack. Put kurrentdb and mongod on PATH, or set EVENTSTORE_BIN and MONGOD_BIN.');
  return stacks.filter((name) => name !== 'production');
}

/** One stack after the other, each cleaned up before the next. */
export async function onEachStack<T>(options: CommonOptions, work: (stack: Stack) => Promise<T>) {
  const results: Partial<Record<Stack, T>> = {};
  for (const stack of chosenStacks(options)) {
    heading(stack === 'embedded' ? 'Embedded stores' : 'EventStoreDB and MongoDB');
    results[stack] = await scoped(() => work(stack));
  }
  return results;
}

// The entry point of the thread that `ThreadedViewStore` talks to.
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { type Views, ViewsUnavailable, type ViewStore } from '../../views/view-store.js';
import { SqliteViewStore } from './sqlite-views.js';

/** A call to the store, or with `generation` to the views that were opened under that name. */
export interface Call {
  id: number;
  generation?: string;
  method: keyof ViewStore | keyof Views;
  args: unknown[];
}

export interface Answer {
  id: number;
  value?: unknown;
  failure?: { message: string; unavailable: boolean };
}

const port = parentPort as MessagePort;
const store = new SqliteViewStore(workerData as string);
const opened = new Map<string, Views>();

async function answer({ id, generation, method, args }: Call): Promise<Answer> {
  try {
    const target = generation === undefined ? store : opened.get(generation);
    const run = Reflect.get(target as object, method) as (...args: unknown[]) => Promise<unknown>;
    // JSON has no undefined, and the port takes no null.
    const value = await run.apply(
      target,
      args.map((arg) => arg ?? undefined),
    );
    if (method !== 'open') return { id, value };
    opened.set(args[0] as string, value as Views);
    return { id };
  } catch (error) {
    return { id, failure: { message: (error as Error).message, unavailable: error instanceof ViewsUnavailable } };
  }
}

port.on('message', (text: string) => {
  void answer(JSON.parse(text) as Call).then((result) => port.postMessage(JSON.stringify(result)));
});
port.postMessage('ready');

import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { type Generation, type Table, type Views, ViewStore, ViewsUnavailable } from '../../views/view-store.js';
import type { Answer, Call } from './views-thread.js';

/**
 * The embedded views on a thread of their own, so that writing a batch holds up no request and no delivery.
 * Messages are JSON text, which crosses several times faster than cloned objects.
 */
export class ThreadedViewStore extends ViewStore {
  private readonly waiting = new Map<number, (answer: Answer) => void>();
  private calls = 0;
  private closed = false;

  private constructor(private readonly worker: Worker) {
    super();
    worker.on('message', (text: string) => {
      const answer = JSON.parse(text) as Answer;
      this.waiting.get(answer.id)?.(answer);
      this.waiting.delete(answer.id);
    });
  }

  /** An error that ends the thread later ends the process too, as it would have on the main thread. */
  static async start(directory: string): Promise<ThreadedViewStore> {
    const worker = new Worker(new URL('./views-thread.js', import.meta.url), {
      workerData: directory,
      execArgv: [],
      resourceLimits: { maxYoungGenerationSizeMb: 12, maxOldGenerationSizeMb: 256 },
    });
    await once(worker, 'message');
    return new ThreadedViewStore(worker);
  }

  current(): Promise<Generation | undefined> {
    return this.call('current', []);
  }

  switchTo(from: string | undefined, next: Generation): Promise<boolean> {
    return this.call('switchTo', [from, next]);
  }

  async open(name: string, tables: readonly Table[]): Promise<Views> {
    await this.call('open', [name, tables]);
    return {
      put: (...args) => this.call('put', args, name),
      get: (...args) => this.call('get', args, name),
      scan: (...args) => this.call('scan', args, name),
      checkpoint: () => this.call('checkpoint', [], name),
      advance: (...args) => this.call('advance', args, name),
    };
  }

  names(): Promise<string[]> {
    return this.call('names', []);
  }

  drop(name: string): Promise<void> {
    return this.call('drop', [name]);
  }

  async close(): Promise<void> {
    if (this.closed) return;
    const closing = this.call('close', []);
    this.closed = true;
    await closing;
    await this.worker.terminate();
  }

  private async call<Value>(method: Call['method'], args: unknown[], generation?: string): Promise<Value> {
    if (this.closed) throw new ViewsUnavailable('The views are closed');
    const id = this.calls++;
    this.worker.postMessage(JSON.stringify({ id, generation, method, args } satisfies Call));
    const { value, failure } = await new Promise<Answer>((resolve) => this.waiting.set(id, resolve));
    if (failure) throw failure.unavailable ? new ViewsUnavailable(failure.message) : new Error(failure.message);
    return value as Value;
  }
}

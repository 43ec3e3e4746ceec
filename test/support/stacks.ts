import { startReceiver } from './receiver.js';
import { type Env, hasProductionStack, Service, type Stack, storesOn } from './service.js';

/** Declares a suite once for each stack. The global set-up announces a stack that is skipped. */
export function onEachStack(name: string, suite: (stack: Stack) => void): void {
  describe(`${name} (embedded)`, () => suite('embedded'));
  onProductionStack(name, () => suite('production'));
}

export function onProductionStack(name: string, suite: () => void): void {
  (hasProductionStack() ? describe : describe.skip)(`${name} (EventStoreDB and MongoDB)`, suite);
}

/** One service for the enclosing suite. Its tests keep apart by opening workspaces of their own. */
export function sharedService(stack: Stack, env: Env | (() => Env | Promise<Env>) = {}): () => Service {
  let service: Service;
  beforeAll(async () => {
    service = await Service.start({ ...storesOn(stack), ...(typeof env === 'function' ? await env() : env) });
  });
  afterAll(() => service?.close());
  return () => service;
}

const leftovers: { close(): unknown }[] = [];
afterEach(() => Promise.all(leftovers.splice(0).map((resource) => resource.close())));

/** Closes a resource when the current test ends. */
export function forThisTest<T extends { close(): unknown }>(resource: T): T {
  leftovers.push(resource);
  return resource;
}

/** A service for the current test alone, which it may stop, restart or move in time. */
export const ownService = async (stack: Stack, env: Env = {}) =>
  forThisTest(await Service.start({ ...storesOn(stack), ...env }));

export const ownReceiver = async (options?: Parameters<typeof startReceiver>[0]) =>
  forThisTest(await startReceiver(options));

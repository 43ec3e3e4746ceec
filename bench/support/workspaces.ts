import type { Receiver } from './receiver.js';
import type { System, Workspace } from './system.js';

/** With EventStoreDB each change waits 100 ms before it answers, so many go at once. */
const AT_ONCE = 250;

export interface Layout {
  count?: number;
  fanOut?: number;
  delayMs?: number;
  /** A workspace's host name. Without it, hooks are reached by address. */
  host?: (workspace: string) => string;
}

let opened = 0;

export const newWorkspaceId = () => `workspace-${opened++}`;

export async function openWorkspaces(system: System, receiver: Receiver, layout: Layout = {}): Promise<Workspace[]> {
  const { count = 20, fanOut = 1, delayMs, host } = layout;
  const workspaces = Array.from({ length: count }, newWorkspaceId).map((id) => ({
    id,
    hooks: Array.from({ length: fanOut }, (_, place) => receiver.newHook({ place, delayMs, host: host?.(id) })),
  }));
  const queue = workspaces.values();
  await Promise.all(
    Array.from({ length: AT_ONCE }, async () => {
      for (const workspace of queue) await system.register(workspace);
    }),
  );
  return workspaces;
}

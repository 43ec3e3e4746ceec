import type { ErasureReason, PublicationEvent } from '../publications/publication-events.js';
import { hasPending, type Publication } from '../publications/publication.js';
import type { WorkspaceEvent } from '../workspaces/workspace-events.js';
import type { Workspace } from '../workspaces/workspace.js';

/** A delivery that has not started by then fails, and says why. */
export function erasePayload({ published, erased, chains }: Publication, reason: ErasureReason): PublicationEvent[] {
  if (!published || erased) return [];
  const scheduled = chains.flat().filter(({ retryAt }) => retryAt !== null);
  return [
    ...scheduled.map(
      ({ facts }) => ({ type: 'RetryCancelled', data: { ...facts, reason: 'payload_erased' } }) as const,
    ),
    { type: 'PayloadErased', data: { event_id: published.event_id, reason } },
  ];
}

/** An accepted event must not be lost to an outage or a long queue, so retention waits for what is still to be sent. */
export function expirePayload(state: Publication, keepMs: number, now: number): PublicationEvent[] {
  const stillToSend = hasPending(state) || state.chains.flat().some(({ retryAt }) => retryAt !== null);
  const due = state.published !== undefined && state.published.at + keepMs <= now;
  return due && !stillToSend ? erasePayload(state, 'retention') : [];
}

export const closeWorkspace = ({ closed }: Workspace): WorkspaceEvent[] =>
  closed ? [] : [{ type: 'WorkspaceClosed', data: {} }];

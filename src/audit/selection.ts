import { z } from 'zod';
import { type Caller, requireReach } from '../access/caller.js';
import { invalidField } from '../basics/refusal.js';
import { HostId, instant } from '../http/schemas.js';

/** A part of the history. Both ends of the period are included. */
export interface Selection {
  workspace: string | null;
  from?: number | undefined;
  to?: number | undefined;
}

/** Unlike a route's path, it may name the workspace of the service's own alerts. */
export const SelectionQuery = z.strictObject({
  workspace: HostId.optional(),
  from: instant().optional(),
  to: instant('end').optional(),
});

/** A token that is limited to a workspace gets that one without naming it. */
export function selectionFor(caller: Caller, { workspace, from, to }: z.output<typeof SelectionQuery>): Selection {
  if (workspace !== undefined) requireReach(caller, workspace);
  if ((from ?? 0) > (to ?? Infinity)) throw invalidField('to', 'period_reversed', 'must not be before from.');
  return { workspace: workspace ?? caller.workspace, from, to };
}

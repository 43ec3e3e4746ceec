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

type Given = z.output<typeof SelectionQuery>;

export function selectionOf({ workspace, from, to }: Given): Selection {
  if ((from ?? 0) > (to ?? Infinity))
    throw invalidField('to', 'period_reversed', "must not be before the period's start.");
  return { workspace: workspace ?? null, from, to };
}

/** A token that is limited to a workspace gets that one without naming it. */
export function selectionFor(caller: Caller, given: Given): Selection {
  if (given.workspace !== undefined) requireReach(caller, given.workspace);
  return { ...selectionOf(given), workspace: given.workspace ?? caller.workspace };
}

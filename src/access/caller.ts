import { Refusal } from '../basics/refusal.js';
import type { Actor } from '../log/event-log.js';
import type { SignIn } from './sign-in.js';

export const SCOPES = ['publisher', 'billing', 'sign_in', 'auditor', 'workspace', 'metrics'] as const;

export type Scope = (typeof SCOPES)[number];

/** `user` is the sign-in cookie, which no token can stand in for. */
export type Access = Scope | 'admin' | 'user' | 'anyone';

/** A user, or an API key of the workspace. */
export const READER = ['user', 'workspace'] as const;

export interface Caller {
  access: Access;
  actor: Actor;
  /** The one workspace that the caller is limited to, if any. */
  workspace: string | null;
  session?: SignIn;
}

export function requireReach(caller: Caller, workspace: string): void {
  if (caller.workspace !== null && caller.workspace !== workspace) {
    throw new Refusal(403, 'forbidden', 'This token is limited to another workspace.');
  }
}

/** For routes that are open to `user` alone. */
export function sessionOf({ session }: Caller): SignIn {
  if (!session) throw new Refusal(403, 'forbidden', 'This needs a signed-in user.');
  return session;
}

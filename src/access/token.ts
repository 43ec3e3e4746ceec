import { notFound } from '../basics/refusal.js';
import type { Decider } from '../log/decider.js';
import type { Fact } from '../log/event-log.js';
import { revocationsOf, type Workspace } from '../workspaces/workspace.js';
import type { Scope } from './caller.js';

/** The user whose access a credential depends on, and how often it had been revoked when the credential was made. */
export interface Holder {
  user_id: string;
  revocations: number;
}

export interface TokenFacts {
  token_id: string;
  name: string;
  scope: Scope;
  /** Set for an API key that a user made. */
  holder: Holder | null;
}

export type TokenEvent =
  Fact<'TokenIssued', TokenFacts & { hash: string }> | Fact<'TokenRevoked', { token_id: string; issued_at: number }>;

export type Token = TokenFacts & { hash: string; workspace: string | null; issuedAt: number; revoked: boolean };

export const tokenStream = (id: string) => `token-${id}`;

export const tokenDecider: Decider<Token | undefined, TokenEvent> = {
  initial: undefined,
  evolve: (token, { type, data, meta }) =>
    type === 'TokenIssued'
      ? { ...data, workspace: meta.workspace, issuedAt: meta.at, revoked: false }
      : token && { ...token, revoked: true },
};

/** With `workspace`, only that workspace's API keys can be revoked. */
export function revokeToken(token: Token | undefined, workspace: string | null): TokenEvent[] {
  if (!token) throw notFound('token');
  if (workspace !== null && (token.workspace !== workspace || token.scope !== 'workspace')) throw notFound('token');
  return token.revoked ? [] : [{ type: 'TokenRevoked', data: { token_id: token.token_id, issued_at: token.issuedAt } }];
}

/** Cookies, links and API keys end with their workspace, and with their user's access. */
export const stillHolds = (workspace: Workspace, holder: Holder | null) =>
  !workspace.closed && (holder === null || !isRevoked(workspace, holder));

export const isRevoked = (workspace: Workspace, holder: Holder) =>
  revocationsOf(workspace, holder.user_id) !== holder.revocations;

import { Refusal } from '../basics/refusal.js';
import type { Decider } from '../log/decider.js';
import type { Actor, Fact } from '../log/event-log.js';
import { sameHash } from './credential.js';
import type { Holder } from './token.js';

export const LINK_MS = 5 * 60_000;
export const SESSION_MS = 8 * 3_600_000;

export interface LinkFacts {
  sign_in_id: string;
  holder: Holder;
  role: 'owner' | 'admin';
  locale: string | null;
  return_url: string | null;
}

interface Secret {
  hash: string;
  expires_at: number;
}

export type SignInEvent =
  | Fact<'SignInLinkIssued', LinkFacts & Secret>
  | Fact<'SessionStarted', { sign_in_id: string } & Secret>
  | Fact<'SessionEnded', { sign_in_id: string }>;

/** A one-time link, and the session that it becomes. */
export interface SignIn extends LinkFacts {
  workspace: string;
  actor: Actor;
  stage: 'link' | 'session' | 'ended';
  /** The link's, and later the session's. */
  secret: Secret;
}

export const signInStream = (id: string) => `signin-${id}`;

export const signInDecider: Decider<SignIn | undefined, SignInEvent> = {
  initial: undefined,
  evolve(signIn, { type, data, meta }) {
    switch (type) {
      case 'SignInLinkIssued': {
        const { hash, expires_at, ...facts } = data;
        const token = meta.actor.type === 'token' ? meta.actor.id : '';
        const actor: Actor = { type: 'user', id: facts.holder.user_id, token };
        return { ...facts, workspace: meta.workspace ?? '', actor, stage: 'link', secret: { hash, expires_at } };
      }
      case 'SessionStarted':
        return signIn && { ...signIn, stage: 'session', secret: data };
      case 'SessionEnded':
        return signIn && { ...signIn, stage: 'ended' };
    }
  },
};

export const opens = (signIn: SignIn | undefined, stage: 'link' | 'session', hash: string, now: number) =>
  signIn?.stage === stage && now < signIn.secret.expires_at && sameHash(signIn.secret.hash, hash);

export const invalidLink = () =>
  new Refusal(401, 'invalid_sign_in_link', 'This sign-in link has been used, has expired or is not valid.');

export function startSession(
  signIn: SignIn | undefined,
  hashes: { link: string; session: string },
  now: number,
): SignInEvent[] {
  if (!signIn || !opens(signIn, 'link', hashes.link, now)) throw invalidLink();
  const data = { sign_in_id: signIn.sign_in_id, hash: hashes.session, expires_at: now + SESSION_MS };
  return [{ type: 'SessionStarted', data }];
}

export const endSession = (signIn: SignIn | undefined): SignInEvent[] =>
  signIn?.stage === 'session' ? [{ type: 'SessionEnded', data: { sign_in_id: signIn.sign_in_id } }] : [];

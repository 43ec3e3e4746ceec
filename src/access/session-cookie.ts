import type { IncomingMessage } from 'node:http';
import { parse, serialize } from 'cookie';
import { hashOf } from './credential.js';

/** One cookie for each workspace, so that several can be open at once. */
const nameFor = (workspace: string) => `lh_session_${hashOf(workspace).slice(0, 16)}`;

export const readSessionCookie = (request: IncomingMessage, workspace: string) =>
  parse(request.headers.cookie ?? '')[nameFor(workspace)];

export function sessionCookie(publicUrl: string, workspace: string, value: string, lifetimeMs: number): string {
  const { pathname, protocol } = new URL(publicUrl);
  return serialize(nameFor(workspace), value, {
    path: pathname,
    httpOnly: true,
    sameSite: 'lax',
    secure: protocol === 'https:',
    maxAge: lifetimeMs / 1000,
  });
}

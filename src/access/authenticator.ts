import type { IncomingMessage } from 'node:http';
import { Inject, Injectable } from '@nestjs/common';
import { Refusal } from '../basics/refusal.js';
import { SETTINGS, type Settings } from '../settings/settings.js';
import { Workspaces } from '../workspaces/workspaces.js';
import { type Access, type Caller, requireReach } from './caller.js';
import { SignIns, Tokens } from './credential-streams.js';
import { hashOf, idIn, sameHash } from './credential.js';
import { readSessionCookie } from './session-cookie.js';
import { opens } from './sign-in.js';
import { stillHolds } from './token.js';

const ANYONE: Caller = { access: 'anyone', actor: { type: 'service' }, workspace: null };
const ADMIN: Caller = { access: 'admin', actor: { type: 'token', id: 'admin' }, workspace: null };

const unauthenticated = (why: string) => new Refusal(401, 'unauthenticated', why);

@Injectable()
export class Authenticator {
  private readonly adminHashes: string[];
  private readonly ownOrigin: string;

  constructor(
    private readonly tokens: Tokens,
    private readonly signIns: SignIns,
    private readonly workspaces: Workspaces,
    @Inject(SETTINGS) settings: Settings,
  ) {
    this.adminHashes = settings.ADMIN_TOKEN.map(hashOf);
    this.ownOrigin = new URL(settings.PUBLIC_URL).origin;
  }

  /** The caller, if they are among those allowed and may reach this workspace. */
  async admit(allowed: readonly Access[], workspace: string | null, request: IncomingMessage): Promise<Caller> {
    if (allowed.includes('anyone')) {
      this.refuseForeignWrite(request);
      return ANYONE;
    }
    // Another scheme belongs to a proxy in front, such as one that asks for a password.
    const bearer = /^bearer\s+(.*)$/i.exec(request.headers.authorization ?? '')?.[1];
    const caller = await (bearer === undefined ? this.byCookie(request, workspace) : this.byToken(bearer));
    const permitted = caller === ADMIN ? allowed.some((who) => who !== 'user') : allowed.includes(caller.access);
    if (!permitted) {
      const why = allowed.every((who) => who === 'user')
        ? 'Only a signed-in owner or admin can do this. No token can.'
        : `This route is open to: ${allowed.join(', ')}. The caller is: ${caller.access}.`;
      throw new Refusal(403, 'forbidden', why);
    }
    if (workspace !== null) requireReach(caller, workspace);
    return caller;
  }

  private async byToken(text: string): Promise<Caller> {
    const hash = hashOf(text);
    if (this.adminHashes.some((admin) => sameHash(admin, hash))) return ADMIN;
    const id = idIn('token', text);
    const token = id === undefined ? undefined : await this.tokens.get(id);
    const valid =
      token?.revoked === false &&
      sameHash(token.hash, hash) &&
      (token.scope !== 'workspace' || stillHolds(await this.workspaces.get(token.workspace ?? ''), token.holder));
    if (!valid) throw unauthenticated('This token is unknown or has been revoked.');
    return { access: token.scope, actor: { type: 'token', id: token.token_id }, workspace: token.workspace };
  }

  private async byCookie(request: IncomingMessage, workspace: string | null): Promise<Caller> {
    const text = workspace === null ? undefined : readSessionCookie(request, workspace);
    if (text === undefined) throw unauthenticated('Send a token as "Authorization: Bearer", or sign in.');
    const id = idIn('session', text);
    const session = id === undefined ? undefined : await this.signIns.get(id);
    const valid =
      session?.workspace === workspace &&
      opens(session, 'session', hashOf(text), Date.now()) &&
      stillHolds(await this.workspaces.get(session.workspace), session.holder);
    if (!valid) throw unauthenticated('This session has ended. Sign in again.');
    this.refuseForeignWrite(request);
    return { access: 'user', actor: session.actor, workspace, session };
  }

  private refuseForeignWrite({ method, headers: { origin } }: IncomingMessage): void {
    if (method === 'GET' || method === 'HEAD' || origin === undefined || origin === this.ownOrigin) return;
    throw new Refusal(403, 'foreign_origin', `Changes are taken only from ${this.ownOrigin}, which PUBLIC_URL names.`);
  }
}

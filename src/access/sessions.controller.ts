import { Controller, Inject } from '@nestjs/common';
import { CommandBus } from '@nestjs/cqrs';
import { z } from 'zod';
import { iso } from '../basics/time.js';
import { type Call, Input, type Reply, Route, route, W } from '../http/route.js';
import { HostId, Text, Timestamp } from '../http/schemas.js';
import { SETTINGS, type Settings } from '../settings/settings.js';
import { sessionOf } from './caller.js';
import { sessionCookie } from './session-cookie.js';
import { EndSession, IssueSignInLink, RevokeUserAccess, StartSession } from './sign-in-commands.js';
import { SESSION_MS, type SignIn } from './sign-in.js';

const SessionSchema = z
  .object({
    workspace: z.string(),
    user_id: z.string(),
    role: z.enum(['owner', 'admin']),
    locale: z.string().nullable(),
    return_url: z.string().nullable(),
    expires_at: Timestamp,
  })
  .meta({ id: 'Session' });

const createLink = route({
  name: 'createSignInLink',
  method: 'POST',
  path: `${W}/sign-in-links`,
  access: ['sign_in'],
  summary: 'Make a link that signs an owner or admin in, once, within 5 minutes',
  body: z.strictObject({
    user_id: HostId,
    role: z.string().trim().toLowerCase().max(100),
    locale: z
      .string()
      .trim()
      .regex(/^[a-z]{2,3}([_-][a-z0-9]{1,8}){0,4}$/i, 'must be a language tag, such as en or de-CH')
      .transform((tag) => tag.replaceAll('_', '-'))
      .nullish(),
    return_url: Text.trim()
      .max(2048)
      .refine((url) => /^https?:\/\//i.test(url) && URL.canParse(url), 'must be an http:// or https:// URL')
      .nullish(),
  }),
  status: 201,
  response: z.object({ url: z.string(), token: z.string(), expires_at: Timestamp }),
});

const revokeUser = route({
  name: 'revokeUserAccess',
  method: 'DELETE',
  path: `${W}/users/{user_id}/sessions`,
  access: ['sign_in'],
  summary: "End a user's cookies, unused links and API keys",
});

const signIn = route({
  name: 'signIn',
  method: 'POST',
  path: '/v1/sign-in',
  access: ['anyone'],
  summary: "Exchange a link's token for the cookie",
  body: z.strictObject({ token: z.string().trim() }),
  response: SessionSchema,
});

const getSession = route({
  name: 'getSession',
  method: 'GET',
  path: `${W}/session`,
  access: ['user'],
  summary: 'Who is signed in',
  response: SessionSchema,
});

const signOut = route({
  name: 'signOut',
  method: 'POST',
  path: `${W}/sign-out`,
  access: ['user'],
  summary: 'Sign out',
});

const present = ({ workspace, holder, role, locale, return_url, secret }: SignIn) => ({
  workspace,
  user_id: holder.user_id,
  role,
  locale,
  return_url,
  expires_at: iso(secret.expires_at),
});

@Controller()
export class SessionsController {
  constructor(
    private readonly commands: CommandBus,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  @Route(createLink)
  async createLink(@Input() { origin, body }: Call<typeof createLink>): Reply<typeof createLink> {
    const user = { ...body, locale: body.locale ?? null, return_url: body.return_url ?? null };
    const { signIn: link, text: token } = await this.commands.execute(new IssueSignInLink(origin, user));
    // A fragment reaches no server, so the token stays out of access logs and Referer headers.
    const url = `${this.settings.PUBLIC_URL}/sign-in#token=${token}`;
    return { url, token, expires_at: iso(link.secret.expires_at) };
  }

  @Route(revokeUser)
  revokeUser(@Input() { origin, params }: Call<typeof revokeUser>): Reply<typeof revokeUser> {
    return this.commands.execute(new RevokeUserAccess(origin, params.user_id));
  }

  @Route(signIn)
  async signIn(@Input() { origin, body, response }: Call<typeof signIn>): Reply<typeof signIn> {
    const { signIn: session, text } = await this.commands.execute(new StartSession(origin, body.token));
    response.setHeader('set-cookie', sessionCookie(this.settings.PUBLIC_URL, session.workspace, text, SESSION_MS));
    return present(session);
  }

  @Route(getSession)
  getSession(@Input() { caller }: Call<typeof getSession>): Awaited<Reply<typeof getSession>> {
    return present(sessionOf(caller));
  }

  @Route(signOut)
  async signOut(@Input() { origin, caller, response }: Call<typeof signOut>): Reply<typeof signOut> {
    await this.commands.execute(new EndSession(origin, sessionOf(caller).sign_in_id));
    response.setHeader('set-cookie', sessionCookie(this.settings.PUBLIC_URL, origin.workspace, '', 0));
  }
}

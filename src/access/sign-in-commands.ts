import { randomUUID } from 'node:crypto';
import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { Refusal } from '../basics/refusal.js';
import type { Origin, WorkspaceOrigin } from '../log/event-log.js';
import { requireOpen, revocationsOf } from '../workspaces/workspace.js';
import { Workspaces } from '../workspaces/workspaces.js';
import { SignIns } from './credential-streams.js';
import { hashOf, idIn, mint } from './credential.js';
import { endSession, invalidLink, LINK_MS, type SignIn, startSession } from './sign-in.js';
import { stillHolds } from './token.js';

/** The credential's text is known only at this moment. */
interface Granted {
  signIn: SignIn;
  text: string;
}

export class IssueSignInLink extends Command<Granted> {
  constructor(
    readonly origin: WorkspaceOrigin,
    readonly user: { user_id: string; role: string; locale: string | null; return_url: string | null },
  ) {
    super();
  }
}

@CommandHandler(IssueSignInLink)
export class IssueSignInLinkHandler implements ICommandHandler<IssueSignInLink> {
  constructor(
    private readonly signIns: SignIns,
    private readonly workspaces: Workspaces,
  ) {}

  async execute({ origin, user: { user_id, role, ...preferences } }: IssueSignInLink) {
    if (role !== 'owner' && role !== 'admin') {
      throw new Refusal(403, 'role_not_allowed', 'Only an owner or an admin of the workspace manages webhooks.');
    }
    const workspace = await this.workspaces.get(origin.workspace);
    requireOpen(workspace);
    const id = randomUUID();
    const { text, hash } = mint('link', id);
    const holder = { user_id, revocations: revocationsOf(workspace, user_id) };
    const { state } = await this.signIns.change(id, origin, (_, now) => [
      {
        type: 'SignInLinkIssued',
        data: { sign_in_id: id, holder, role, ...preferences, hash, expires_at: now + LINK_MS },
      },
    ]);
    return { signIn: state as SignIn, text };
  }
}

export class StartSession extends Command<Granted> {
  constructor(
    readonly origin: Origin,
    readonly linkToken: string,
  ) {
    super();
  }
}

@CommandHandler(StartSession)
export class StartSessionHandler implements ICommandHandler<StartSession> {
  constructor(
    private readonly signIns: SignIns,
    private readonly workspaces: Workspaces,
  ) {}

  async execute({ origin: { request }, linkToken }: StartSession) {
    const id = idIn('link', linkToken);
    const link = id === undefined ? undefined : await this.signIns.get(id);
    if (!link || !stillHolds(await this.workspaces.get(link.workspace), link.holder)) throw invalidLink();
    const { text, hash } = mint('session', link.sign_in_id);
    const { state } = await this.signIns.change(
      link.sign_in_id,
      { actor: link.actor, request, workspace: link.workspace },
      (signIn, now) => startSession(signIn, { link: hashOf(linkToken), session: hash }, now),
    );
    return { signIn: state as SignIn, text };
  }
}

export class EndSession extends Command<undefined> {
  constructor(
    readonly origin: Origin,
    readonly id: string,
  ) {
    super();
  }
}

@CommandHandler(EndSession)
export class EndSessionHandler implements ICommandHandler<EndSession> {
  constructor(private readonly signIns: SignIns) {}

  async execute({ origin, id }: EndSession): Promise<undefined> {
    await this.signIns.change(id, origin, endSession);
  }
}

export class RevokeUserAccess extends Command<undefined> {
  constructor(
    readonly origin: WorkspaceOrigin,
    readonly userId: string,
  ) {
    super();
  }
}

@CommandHandler(RevokeUserAccess)
export class RevokeUserAccessHandler implements ICommandHandler<RevokeUserAccess> {
  constructor(private readonly workspaces: Workspaces) {}

  async execute({ origin, userId }: RevokeUserAccess): Promise<undefined> {
    await this.workspaces.change(origin.workspace, origin, (workspace) => {
      requireOpen(workspace);
      return [{ type: 'UserAccessRevoked', data: { user_id: userId } }];
    });
  }
}

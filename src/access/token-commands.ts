import { randomUUID } from 'node:crypto';
import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { Origin } from '../log/event-log.js';
import { requireOpen } from '../workspaces/workspace.js';
import { Workspaces } from '../workspaces/workspaces.js';
import { Tokens } from './credential-streams.js';
import { mint } from './credential.js';
import { revokeToken, type Token, type TokenFacts } from './token.js';

/** The token is limited to the origin's workspace, if that names one. */
export class IssueToken extends Command<{ token: Token; text: string }> {
  constructor(
    readonly origin: Origin,
    readonly facts: Omit<TokenFacts, 'token_id'>,
  ) {
    super();
  }
}

@CommandHandler(IssueToken)
export class IssueTokenHandler implements ICommandHandler<IssueToken> {
  constructor(
    private readonly tokens: Tokens,
    private readonly workspaces: Workspaces,
  ) {}

  async execute({ origin, facts }: IssueToken) {
    // A closed workspace keeps its history, so it can still get an auditor.
    if (origin.workspace !== null && facts.scope !== 'auditor')
      requireOpen(await this.workspaces.get(origin.workspace));
    const id = randomUUID();
    const { text, hash } = mint('token', id);
    const { state } = await this.tokens.change(id, origin, () => [
      { type: 'TokenIssued', data: { token_id: id, ...facts, hash } },
    ]);
    return { token: state as Token, text };
  }
}

export class RevokeToken extends Command<undefined> {
  constructor(
    readonly origin: Origin,
    readonly id: string,
  ) {
    super();
  }
}

@CommandHandler(RevokeToken)
export class RevokeTokenHandler implements ICommandHandler<RevokeToken> {
  constructor(private readonly tokens: Tokens) {}

  async execute({ origin, id }: RevokeToken): Promise<undefined> {
    const workspace = (await this.tokens.get(id))?.workspace ?? null;
    await this.tokens.change(id, { ...origin, workspace }, (token) => revokeToken(token, origin.workspace));
  }
}

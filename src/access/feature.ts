import type { Feature } from '../basics/feature.js';
import { Authenticator } from './authenticator.js';
import { SignIns, Tokens } from './credential-streams.js';
import { ListTokensHandler } from './list-tokens.js';
import { SessionsController } from './sessions.controller.js';
import {
  EndSessionHandler,
  IssueSignInLinkHandler,
  RevokeUserAccessHandler,
  StartSessionHandler,
} from './sign-in-commands.js';
import { IssueTokenHandler, RevokeTokenHandler } from './token-commands.js';
import { TokensController } from './tokens.controller.js';

export const access: Feature = {
  controllers: [SessionsController, TokensController],
  providers: [
    Authenticator,
    Tokens,
    SignIns,
    ListTokensHandler,
    IssueSignInLinkHandler,
    StartSessionHandler,
    EndSessionHandler,
    RevokeUserAccessHandler,
    IssueTokenHandler,
    RevokeTokenHandler,
  ],
};

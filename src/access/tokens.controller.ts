import { Controller } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import { z } from 'zod';
import type { TokenRow } from '../../projections/tokens.js';
import { iso } from '../basics/time.js';
import { type Call, Input, type Reply, Route, route, W } from '../http/route.js';
import { listOf, PageQuery, Text, Timestamp, word, WorkspaceId } from '../http/schemas.js';
import type { Origin } from '../log/event-log.js';
import type { PageRequest } from '../views/lists.js';
import { SCOPES, sessionOf } from './caller.js';
import { ListTokens } from './list-tokens.js';
import { IssueToken, RevokeToken } from './token-commands.js';

const Name = Text.trim().min(1).max(100);

const TokenSchema = z
  .object({
    id: z.string(),
    name: z.string(),
    scope: z.enum(SCOPES),
    workspace: z.string().nullable(),
    user_id: z.string().nullable(),
    created_at: Timestamp,
  })
  .meta({ id: 'Token' });

const NewToken = TokenSchema.extend({ token: z.string().meta({ description: 'Shown only now.' }) });

const createToken = route({
  name: 'createToken',
  method: 'POST',
  path: '/v1/tokens',
  access: ['admin'],
  summary: 'Make a token, which `workspace` limits to one workspace',
  body: z
    .strictObject({ name: Name, scope: word(SCOPES), workspace: WorkspaceId.nullish() })
    .refine(({ scope, workspace }) => scope !== 'workspace' || workspace, {
      path: ['workspace'],
      error: 'is required for the scope "workspace"',
    })
    .refine(({ scope, workspace }) => scope !== 'metrics' || !workspace, {
      path: ['workspace'],
      error: 'cannot limit the scope "metrics"',
    }),
  status: 201,
  response: NewToken,
});

const listTokens = route({
  name: 'listTokens',
  method: 'GET',
  path: '/v1/tokens',
  access: ['admin'],
  summary: 'List the tokens that still work',
  query: PageQuery,
  response: listOf(TokenSchema),
});

const revokeToken = route({
  name: 'revokeToken',
  method: 'DELETE',
  path: '/v1/tokens/{id}',
  access: ['admin'],
  summary: 'Revoke a token',
});

const createApiKey = route({
  ...createToken,
  name: 'createApiKey',
  path: `${W}/api-keys`,
  access: ['user'],
  summary: 'Make a read-only API key',
  body: z.strictObject({ name: Name }),
});

const listApiKeys = route({
  ...listTokens,
  name: 'listApiKeys',
  path: `${W}/api-keys`,
  access: ['user'],
  summary: "List the workspace's API keys",
});

const revokeApiKey = route({
  ...revokeToken,
  name: 'revokeApiKey',
  path: `${W}/api-keys/{id}`,
  access: ['user'],
  summary: 'Revoke an API key',
});

const present = ({ token_id, name, scope, workspace, holder, issuedAt }: TokenRow) => ({
  id: token_id,
  name,
  scope,
  workspace,
  user_id: holder?.user_id ?? null,
  created_at: iso(issuedAt),
});

@Controller()
export class TokensController {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
  ) {}

  @Route(createToken)
  createToken(@Input() { origin, body }: Call<typeof createToken>): Reply<typeof createToken> {
    const { name, scope, workspace = null } = body;
    return this.issue({ ...origin, workspace }, { name, scope, holder: null });
  }

  @Route(listTokens)
  listTokens(@Input() { query }: Call<typeof listTokens>): Reply<typeof listTokens> {
    return this.list(null, query);
  }

  @Route(revokeToken)
  revokeToken(@Input() { origin, params }: Call<typeof revokeToken>): Reply<typeof revokeToken> {
    return this.commands.execute(new RevokeToken(origin, params.id));
  }

  @Route(createApiKey)
  createApiKey(@Input() { origin, caller, body }: Call<typeof createApiKey>): Reply<typeof createApiKey> {
    return this.issue(origin, { name: body.name, scope: 'workspace', holder: sessionOf(caller).holder });
  }

  @Route(listApiKeys)
  listApiKeys(@Input() { params, query }: Call<typeof listApiKeys>): Reply<typeof listApiKeys> {
    return this.list(params.workspace, query);
  }

  @Route(revokeApiKey)
  revokeApiKey(@Input() { origin, params }: Call<typeof revokeApiKey>): Reply<typeof revokeApiKey> {
    return this.commands.execute(new RevokeToken(origin, params.id));
  }

  private async issue(origin: Origin, facts: IssueToken['facts']) {
    const { token, text } = await this.commands.execute(new IssueToken(origin, facts));
    return { ...present(token), token: text };
  }

  private async list(workspace: string | null, page: PageRequest) {
    const found = await this.queries.execute(new ListTokens(workspace, page));
    return { ...found, data: found.data.map(present) };
  }
}

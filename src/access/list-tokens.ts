import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { type TokenRow, TOKENS, tokenTable, workspaceKey } from '../../projections/tokens.js';
import { Lists, type Page, type PageRequest } from '../views/lists.js';
import { Workspaces } from '../workspaces/workspaces.js';
import { stillHolds } from './token.js';

/** All tokens that still work, or with `workspace` that workspace's API keys. */
export class ListTokens extends Query<Page<TokenRow>> {
  constructor(
    readonly workspace: string | null,
    readonly page: PageRequest,
  ) {
    super();
  }
}

@QueryHandler(ListTokens)
export class ListTokensHandler implements IQueryHandler<ListTokens> {
  constructor(
    private readonly lists: Lists,
    private readonly workspaces: Workspaces,
  ) {}

  async execute({ workspace, page }: ListTokens) {
    const keys: Record<string, string> = workspace === null ? { live: 'yes' } : { key_of: workspaceKey(workspace) };
    const found = await this.lists.page(tokenTable, TOKENS, { ...page, anyOf: [keys] });
    const data: TokenRow[] = [];
    for (const row of found.data) {
      if (row.scope !== 'workspace' || stillHolds(await this.workspaces.get(row.workspace ?? ''), row.holder)) {
        data.push(row);
      }
    }
    return { ...found, data };
  }
}

import type { TokenEvent, TokenFacts } from '../src/access/token.js';
import type { Stored } from '../src/log/event-log.js';
import { amend, eachEvent, put, rowId, type ViewTable } from './projection.js';

export type TokenRow = TokenFacts & { workspace: string | null; issuedAt: number; revoked: boolean };

export const TOKENS = 'tokens';

export const workspaceKey = (workspace: string) => encodeURIComponent(workspace);

export const tokenTable: ViewTable<TokenRow> = {
  name: 'tokens',
  indexes: [['live'], ['key_of']],
  keys: ({ revoked, scope, workspace }) => ({
    live: revoked ? 'no' : 'yes',
    key_of: !revoked && scope === 'workspace' ? workspaceKey(workspace ?? '') : '',
  }),
};

export const tokens = eachEvent([tokenTable], (event: Stored<TokenEvent>) => {
  const { type, data, meta, position } = event;
  switch (type) {
    case 'TokenIssued': {
      const { hash, ...facts } = data;
      const row = { ...facts, workspace: meta.workspace, issuedAt: meta.at, revoked: false };
      return put(tokenTable, rowId(TOKENS, meta.at, data.token_id), position, row);
    }
    case 'TokenRevoked':
      return amend(
        tokenTable,
        rowId(TOKENS, data.issued_at, data.token_id),
        position,
        (row) => row && { ...row, revoked: true },
      );
    default:
      return undefined;
  }
});

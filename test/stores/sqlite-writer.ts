import { writeSync } from 'node:fs';
import { join } from 'node:path';
import { lockDirectory } from '../../src/stores/sqlite/lock.js';
import { SqliteLog } from '../../src/stores/sqlite/sqlite-log.js';
import { SqliteViewStore } from '../../src/stores/sqlite/sqlite-views.js';

// The process that sqlite.test.ts kills. It prints a dot for each acknowledged append.
const directory = process.argv[2];
const table = { name: 'rows', indexes: [] };
const meta = { actor: { type: 'service' }, request: null, workspace: null, at: 1, v: 1 } as const;

lockDirectory(directory);
const log = new SqliteLog(join(directory, 'log.db'));
const views = await new SqliteViewStore(directory).open('one', [{ ...table, indexes: [['event', 'outcome']] }]);
for (let position = 0; ; position++) {
  await log.append('a', position - 1, [{ type: 'Happened', data: {}, meta }]);
  writeSync(1, '.');
  await views.put(table, [{ id: String(position), position, keys: {}, data: null }]);
  await views.advance(position - 1, { position, event: '' });
}

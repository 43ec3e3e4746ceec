import { statSync } from 'node:fs';
import type { Statement } from 'better-sqlite3';
import { type Position, START } from '../../log/event-log.js';
import {
  type Checkpoint,
  type Row,
  type Scan,
  type Table,
  type Views,
  ViewsUnavailable,
} from '../../views/view-store.js';
import { decodeRow, encodeBody, indexedKeys, indexFor, keyField, tableName } from '../rows.js';
import { type Connection, type Layout, openDatabase, settle } from './database.js';

/** Without a sync per commit a crash may lose the newest commits, but never an earlier one without the later ones. */
const LAYOUT: Layout = {
  version: 1,
  synchronous: 'NORMAL',
  schema: `
    CREATE TABLE checkpoint (position INTEGER NOT NULL, event TEXT NOT NULL);
    INSERT INTO checkpoint VALUES (${START}, '')`,
};

type StoredRow = [id: string, position: Position, body: string];

export const unavailable = (cause: Error) =>
  new ViewsUnavailable(`The embedded views failed: ${cause.message}`, { cause });

const indexName = (table: Table, keys: readonly string[]) => `"${tableName(table)} by ${keys.join(' ')}"`;

/** One generation of the views, in a file of its own so that a rebuild and the service never wait for each other. */
export class SqliteGeneration implements Views {
  private readonly db: Connection;
  private readonly inode: number;
  private readonly statements = new Map<string, Statement>();
  private readonly writers = new Map<string, (rows: readonly Row[]) => void>();

  constructor(private readonly file: string) {
    this.db = openDatabase(file, LAYOUT);
    this.inode = statSync(file).ino;
  }

  create(table: Table): void {
    const columns = ['id TEXT NOT NULL UNIQUE', 'position INTEGER NOT NULL', 'body TEXT NOT NULL'];
    columns.push(...indexedKeys(table).map((key) => `${keyField(key)} TEXT`));
    this.db.exec(`CREATE TABLE IF NOT EXISTS ${tableName(table)} (${columns.join()})`);
    for (const keys of table.indexes) {
      const order = [...keys.map(keyField), 'id'].join();
      this.db.exec(`CREATE INDEX IF NOT EXISTS ${indexName(table, keys)} ON ${tableName(table)} (${order})`);
    }
  }

  put(table: Table, rows: readonly Row[]): Promise<void> {
    return this.run(() => this.writer(table)(rows));
  }

  get<Data>(table: Table<Data>, ids: readonly string[]): Promise<Row<Data>[]> {
    return this.select(table, 'WHERE id IN (SELECT value FROM json_each(?))', [JSON.stringify(ids)]);
  }

  async scan<Data>(table: Table<Data>, { keys, after, before, descending, limit }: Scan): Promise<Row<Data>[]> {
    const index = indexFor(table, keys);
    const terms = [...index.map((key) => [`${keyField(key)} = ?`, keys?.[key]]), ['id > ?', after], ['id < ?', before]];
    const given = terms.filter(([, value]) => value !== undefined);
    const clauses = [
      index.length > 0 ? `INDEXED BY ${indexName(table, index)}` : '',
      `WHERE ${given.map(([term]) => term).join(' AND ') || 'true'}`,
      `ORDER BY id ${descending ? 'DESC' : 'ASC'} LIMIT ?`,
    ];
    return this.select(table, clauses.join(' '), [...given.map(([, value]) => value), limit]);
  }

  checkpoint(): Promise<Checkpoint> {
    this.closeIfDropped();
    return this.run(() => ({ ...(this.statement('SELECT position, event FROM checkpoint').get() as Checkpoint) }));
  }

  advance(from: Position, to: Checkpoint): Promise<boolean> {
    this.closeIfDropped();
    if (!this.db.open) return Promise.resolve(false);
    const sql = 'UPDATE checkpoint SET position = ?, event = ? WHERE position = ?';
    return this.run(() => this.statement(sql).run(to.position, to.event, from).changes > 0);
  }

  /** Another process may have removed the file, whose space is freed only once it is closed here too. */
  closeIfDropped(): boolean {
    if (statSync(this.file, { throwIfNoEntry: false })?.ino !== this.inode) this.close();
    return !this.db.open;
  }

  close(): void {
    this.db.close();
  }

  private writer(table: Table): (rows: readonly Row[]) => void {
    const known = this.writers.get(table.name);
    if (known) return known;
    const keys = indexedKeys(table);
    const columns = ['position', 'body', ...keys.map(keyField)];
    const upsert = this.db.prepare(`
      INSERT INTO ${tableName(table)} (id, ${columns.join()}) VALUES (?, ${columns.map(() => '?').join()})
      ON CONFLICT (id) DO UPDATE SET ${columns.map((name) => `${name} = excluded.${name}`).join()}
      WHERE excluded.position > position`);
    const write = this.db.transaction((rows: readonly Row[]) => {
      for (const row of rows) {
        upsert.run(row.id, row.position, encodeBody(row), ...keys.map((key) => row.keys[key]));
      }
    });
    this.writers.set(table.name, write);
    return write;
  }

  private select<Data>(table: Table<Data>, clauses: string, values: unknown[]): Promise<Row<Data>[]> {
    return this.run(() => {
      const statement = this.statement(`SELECT id, position, body FROM ${tableName(table)} ${clauses}`);
      return Array.from(statement.raw().all(...values) as StoredRow[], (row) => decodeRow<Data>(...row));
    });
  }

  private statement(sql: string): Statement {
    const statement = this.statements.get(sql) ?? this.db.prepare(sql);
    this.statements.set(sql, statement);
    return statement;
  }

  private run<T>(work: () => T): Promise<T> {
    if (this.db.open) return settle(work, unavailable);
    return Promise.reject(new ViewsUnavailable('This generation of the views has been dropped or closed'));
  }
}

import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { type Generation, type Table, type Views, ViewStore, ViewsUnavailable } from '../../views/view-store.js';
import { plain } from '../names.js';
import { type Connection, type Layout, openDatabase, settle } from './database.js';
import { SqliteGeneration, unavailable } from './sqlite-generation.js';

const LAYOUT: Layout = {
  version: 1,
  synchronous: 'FULL',
  schema: 'CREATE TABLE pointer (generation TEXT); INSERT INTO pointer VALUES (NULL)',
};

/** The views in a directory: a file for each generation, and one that points at the generation in use. */
export class SqliteViewStore extends ViewStore {
  private readonly pointer: Connection;
  private readonly opened = new Map<string, SqliteGeneration>();

  constructor(private readonly directory: string) {
    super();
    this.pointer = openDatabase(join(directory, 'pointer.db'), LAYOUT);
  }

  current(): Promise<Generation | undefined> {
    return this.run(() => {
      for (const [name, generation] of this.opened) if (generation.closeIfDropped()) this.opened.delete(name);
      const text = this.pointer.prepare<[], string | null>('SELECT generation FROM pointer').pluck().get();
      return text ? (JSON.parse(text) as Generation) : undefined;
    });
  }

  switchTo(from: string | undefined, next: Generation): Promise<boolean> {
    const sql = "UPDATE pointer SET generation = ? WHERE generation ->> 'name' IS ?";
    return this.run(() => this.pointer.prepare(sql).run(JSON.stringify(next), from).changes > 0);
  }

  open(name: string, tables: readonly Table[]): Promise<Views> {
    return this.run(() => {
      const known = this.opened.get(name);
      const generation = known && !known.closeIfDropped() ? known : new SqliteGeneration(this.file(name));
      this.opened.set(name, generation);
      for (const table of tables) generation.create(table);
      return generation;
    });
  }

  names(): Promise<string[]> {
    return this.run(() => readdirSync(this.directory).flatMap((file) => /^views-(\w+)\.db$/.exec(file)?.[1] ?? []));
  }

  drop(name: string): Promise<void> {
    return this.run(() => {
      for (const suffix of ['', '-wal', '-shm']) rmSync(this.file(name) + suffix, { force: true });
      this.opened.get(name)?.close();
      this.opened.delete(name);
    });
  }

  close(): Promise<void> {
    for (const generation of this.opened.values()) generation.close();
    this.pointer.close();
    return Promise.resolve();
  }

  private file(name: string): string {
    return join(this.directory, `views-${plain(name)}.db`);
  }

  private run<T>(work: () => T): Promise<T> {
    return this.pointer.open ? settle(work, unavailable) : Promise.reject(new ViewsUnavailable('The views are closed'));
  }
}

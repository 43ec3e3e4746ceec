import type { Db } from 'mongodb';
import { type Generation, type Table, type Views, ViewStore } from '../../views/view-store.js';
import { plain } from '../names.js';
import { codeOf, DUPLICATE_KEY, MongoDatabase } from './mongo-database.js';
import { checkpointCollection, MongoGeneration } from './mongo-generation.js';

const POINTER = { _id: 'current' };

/** The database may hold other people's collections, which are never listed or dropped. */
const OWN_COLLECTION = /^(\w+)\.(?:checkpoint|rows_\w+)$/;

const pointer = (db: Db) => db.collection<{ _id: string; generation: Generation }>('views_pointer');

async function collections(db: Db): Promise<{ name: string; generation: string }[]> {
  const all = await db.listCollections({}, { nameOnly: true }).toArray();
  return all.flatMap(({ name }) => {
    const generation = OWN_COLLECTION.exec(name)?.[1];
    return generation ? { name, generation } : [];
  });
}

/** The views in the database that the URL names, or else in `linkharbor`. */
export class MongoViewStore extends ViewStore {
  private readonly database: MongoDatabase;

  constructor(url: string) {
    super();
    this.database = new MongoDatabase(url);
  }

  current(): Promise<Generation | undefined> {
    return this.database.run(async (db) => (await pointer(db).findOne(POINTER))?.generation);
  }

  switchTo(from: string | undefined, generation: Generation): Promise<boolean> {
    return this.database.run(async (db) => {
      if (from !== undefined) {
        const moved = await pointer(db).updateOne({ ...POINTER, 'generation.name': from }, { $set: { generation } });
        return moved.matchedCount > 0;
      }
      try {
        await pointer(db).insertOne({ ...POINTER, generation });
        return true;
      } catch (error) {
        if (codeOf(error) === DUPLICATE_KEY) return false;
        throw error;
      }
    });
  }

  async open(name: string, tables: readonly Table[]): Promise<Views> {
    const generation = new MongoGeneration(this.database, plain(name));
    await generation.create(tables);
    return generation;
  }

  names(): Promise<string[]> {
    return this.database.run(async (db) => [...new Set((await collections(db)).map(({ generation }) => generation))]);
  }

  drop(name: string): Promise<void> {
    return this.database.run(async (db) => {
      // The checkpoint goes first, so that it never vouches for rows that are gone.
      await db.dropCollection(checkpointCollection(name));
      for (const found of await collections(db)) if (found.generation === name) await db.dropCollection(found.name);
    });
  }

  close(): Promise<void> {
    return this.database.close();
  }
}

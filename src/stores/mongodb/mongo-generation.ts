import type { Collection, Db, Filter, FindOptions, MongoBulkWriteError } from 'mongodb';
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
import { codeOf, DUPLICATE_KEY, type MongoDatabase } from './mongo-database.js';

interface RowDocument {
  _id: string;
  position: Position;
  body: string;
  [key: string]: unknown;
}

const CHECKPOINT = { _id: 'checkpoint' };

const indexOn = (keys: readonly string[]) =>
  Object.fromEntries([...keys.map(keyField), '_id'].map((field) => [field, 1]));

export const checkpointCollection = (generation: string) => `${generation}.checkpoint`;

/** Runs a bulk write, and returns the documents that it did not write because their ids were taken. */
async function takenIds(documents: RowDocument[], write: () => Promise<unknown>): Promise<RowDocument[]> {
  try {
    if (documents.length > 0) await write();
    return [];
  } catch (error) {
    if (codeOf(error) !== DUPLICATE_KEY) throw error;
    const { result } = error as MongoBulkWriteError;
    const failures = result.getWriteErrors();
    if (result.getWriteConcernError() || failures.some(({ code }) => code !== DUPLICATE_KEY)) throw error;
    return failures.flatMap(({ index }) => documents[index] ?? []);
  }
}

/** One generation of the views: a collection for each table, and one for the checkpoint. */
export class MongoGeneration implements Views {
  constructor(
    private readonly database: MongoDatabase,
    private readonly name: string,
  ) {}

  create(tables: readonly Table[]): Promise<void> {
    return this.database.run(async (db) => {
      const indexes = (table: Table) => [[], ...table.indexes].map((keys) => ({ key: indexOn(keys) }));
      await Promise.all(tables.map((table) => this.rows(db, table).createIndexes(indexes(table))));
      await this.checkpoints(db).updateOne(
        CHECKPOINT,
        { $setOnInsert: { position: START, event: '' } },
        { upsert: true },
      );
    });
  }

  async put(table: Table, rows: readonly Row[]): Promise<void> {
    if (rows.length === 0) return;
    const fields = indexedKeys(table).map((key) => [key, keyField(key)] as const);
    const documents = rows.map((row) => {
      const document: RowDocument = { _id: row.id, position: row.position, body: encodeBody(row) };
      for (const [key, field] of fields) document[field] = row.keys[key] ?? null;
      return document;
    });
    await this.database.run(async (db) => {
      const collection = this.rows(db, table);
      // An insert costs a fifth of an upsert, and one that fails about as much.
      const fresh = documents.filter((_, place) => !rows[place]?.likelyStored);
      const taken = await takenIds(fresh, () => collection.insertMany(fresh, { ordered: false }));
      const stored = documents.filter((_, place) => rows[place]?.likelyStored);
      const replace = (batch: RowDocument[], upsert: boolean) =>
        takenIds(batch, () => {
          const replacements = batch.map((replacement) => ({
            replaceOne: {
              filter: { _id: replacement._id, position: { $lt: replacement.position } },
              replacement,
              upsert,
            },
          }));
          return collection.bulkWrite(replacements, { ordered: false });
        });
      // An upsert finds its id taken by a newer row, or by an older one that a rival has just inserted.
      await replace([...taken, ...(await replace(stored, true))], false);
    });
  }

  get<Data>(table: Table<Data>, ids: readonly string[]): Promise<Row<Data>[]> {
    return this.find(table, { _id: { $in: ids } }, { batchSize: ids.length + 1 });
  }

  async scan<Data>(table: Table<Data>, { keys, after, before, descending, limit }: Scan): Promise<Row<Data>[]> {
    const index = indexFor(table, keys);
    // To MongoDB a limit of 0 means none.
    if (limit === 0) return [];
    const filter = {
      ...Object.fromEntries(index.map((key) => [keyField(key), { $eq: keys?.[key] }])),
      _id: { ...(after === undefined ? { $gte: '' } : { $gt: after }), ...(before !== undefined && { $lt: before }) },
    };
    const options = { hint: indexOn(index), sort: { _id: descending ? -1 : 1 }, limit, batchSize: limit + 1 } as const;
    const rows = await this.find(table, filter, options);
    // A dropped collection reads as an empty one.
    if (rows.length === 0) await this.checkpoint();
    return rows;
  }

  async checkpoint(): Promise<Checkpoint> {
    const found = await this.database.run((db) => this.checkpoints(db).findOne(CHECKPOINT));
    if (!found) throw new ViewsUnavailable('This generation of the views has been dropped');
    return { position: found.position, event: found.event };
  }

  async advance(from: Position, { position, event }: Checkpoint): Promise<boolean> {
    const { matchedCount } = await this.database.run((db) =>
      this.checkpoints(db).updateOne({ ...CHECKPOINT, position: from }, { $set: { position, event } }),
    );
    return matchedCount > 0;
  }

  private async find<Data>(
    table: Table<Data>,
    filter: Filter<RowDocument>,
    options: FindOptions,
  ): Promise<Row<Data>[]> {
    const documents = await this.database.run((db) => this.rows(db, table).find(filter, options).toArray());
    return documents.map(({ _id, position, body }) => decodeRow<Data>(_id, position, body));
  }

  private rows(db: Db, table: Table): Collection<RowDocument> {
    return db.collection(`${this.name}.${tableName(table)}`);
  }

  private checkpoints(db: Db): Collection<Checkpoint & { _id: string }> {
    return db.collection(checkpointCollection(this.name));
  }
}

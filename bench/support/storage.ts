import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { MongoClient } from 'mongodb';
import type { Harbor } from './harbor.js';

function filesIn(directory: string) {
  return readdirSync(directory, { recursive: true, encoding: 'utf8' })
    .map((name) => ({ name, stats: statSync(join(directory, name), { throwIfNoEntry: false }) }))
    .flatMap(({ name, stats }) => (stats?.isFile() ? { name, bytes: stats.size } : []));
}

/** Its chunks and its stream filter are laid out in advance, so their sizes say nothing. */
function eventStoreBytes(directory: string): number {
  const indexFiles = filesIn(join(directory, 'index')).filter(({ name }) => !name.startsWith('stream-existence'));
  const logEnd = Number(readFileSync(join(directory, 'writer.chk')).readBigInt64LE());
  return indexFiles.reduce((total, { bytes }) => total + bytes, logEnd);
}

async function mongoBytes(url: string): Promise<number> {
  const client = await MongoClient.connect(url);
  try {
    await client.db('admin').command({ fsync: 1 });
    const { storageSize, indexSize } = await client.db().stats();
    return storageSize + indexSize;
  } finally {
    await client.close();
  }
}

/** Bytes on disk, by store. Stop the service first, so that SQLite has emptied its write-ahead logs. */
async function storedBytes({ stores, service }: Harbor): Promise<Record<string, number>> {
  if (stores.servers.EventStoreDB) {
    return {
      EventStoreDB: eventStoreBytes(join(stores.servers.EventStoreDB.directory, 'data')),
      MongoDB: await mongoBytes(stores.env.MONGODB_URL!),
    };
  }
  return Object.fromEntries(filesIn(service.env.DATA_DIR!).map(({ name, bytes }) => [name, bytes]));
}

export async function reportStorage(harbor: Harbor, deliveries: number): Promise<Record<string, number>> {
  const parts = Object.entries(await storedBytes(harbor))
    .map(([name, bytes]) => [name, Math.round(bytes / deliveries)] as const)
    .filter(([, bytes]) => bytes > 0);
  console.log(`- bytes stored for each delivery: ${parts.map(([name, bytes]) => `${bytes} in ${name}`).join(', ')}`);
  return Object.fromEntries(parts);
}

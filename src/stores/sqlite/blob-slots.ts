import type { Connection } from './database.js';

export type BlobRef = [slot: number, length: number];

export const BLOB_SCHEMA = `
  CREATE TABLE slots (id INTEGER PRIMARY KEY, bytes BLOB NOT NULL);
  CREATE TABLE vacant_slots (size INTEGER, id INTEGER, PRIMARY KEY (size, id)) WITHOUT ROWID`;

/**
 * Bytes that can be erased for good. Deleting a row makes SQLite move its neighbours, which leaves copies of them that
 * even `secure_delete` misses. So a row here never changes its size: it is overwritten with zeros, and used again.
 */
export class BlobSlots {
  private readonly sql;

  constructor(db: Connection) {
    this.sql = {
      read: db.prepare<[number], Buffer>('SELECT bytes FROM slots WHERE id = ?').pluck(),
      add: db.prepare<[Buffer]>('INSERT INTO slots (bytes) VALUES (?)'),
      overwrite: db.prepare<[Buffer, number]>('UPDATE slots SET bytes = ? WHERE id = ?'),
      zero: db.prepare<[number]>('UPDATE slots SET bytes = zeroblob(length(bytes)) WHERE id = ?'),
      vacate: db.prepare<[number]>('INSERT INTO vacant_slots SELECT length(bytes), id FROM slots WHERE id = ?'),
      findVacant: db.prepare<[number, number], { size: number; id: number }>(
        'SELECT size, id FROM vacant_slots WHERE size BETWEEN ? AND ? LIMIT 1',
      ),
      occupy: db.prepare<[number, number]>('DELETE FROM vacant_slots WHERE size = ? AND id = ?'),
    };
  }

  write(bytes: Buffer): BlobRef {
    const vacant = this.sql.findVacant.get(bytes.length, 2 * bytes.length);
    if (!vacant) return [Number(this.sql.add.run(bytes).lastInsertRowid), bytes.length];
    this.sql.occupy.run(vacant.size, vacant.id);
    this.sql.overwrite.run(Buffer.concat([bytes], vacant.size), vacant.id);
    return [vacant.id, bytes.length];
  }

  read([slot, length]: BlobRef): Buffer {
    return (this.sql.read.get(slot) as Buffer).subarray(0, length);
  }

  erase([slot]: BlobRef): void {
    this.sql.zero.run(slot);
    this.sql.vacate.run(slot);
  }
}

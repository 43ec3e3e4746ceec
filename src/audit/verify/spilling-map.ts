import Database from 'better-sqlite3';

/** A map of JSON values that keeps its newest entries in memory, and the others in a temporary file. */
export class SpillingMap<Value> {
  private readonly recent = new Map<string, Value>();
  /** SQLite deletes a database without a name when it is closed, or when the process ends. */
  private readonly db = new Database('').exec(
    'PRAGMA journal_mode = MEMORY; CREATE TABLE entries (key TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID',
  );
  private readonly select = this.db.prepare<[string], string>('SELECT value FROM entries WHERE key = ?').pluck();
  private readonly replace = this.db.prepare<[string, string]>('REPLACE INTO entries VALUES (?, ?)');

  constructor(private readonly inMemory = 20_000) {}

  get(key: string): Value | undefined {
    const recent = this.recent.get(key);
    const text = recent === undefined ? this.select.get(key) : undefined;
    return text === undefined ? recent : (JSON.parse(text) as Value);
  }

  set(key: string, value: Value): void {
    if (this.recent.set(key, value).size < this.inMemory) return;
    this.db.transaction(() => {
      // In the table's own order, each of its pages is written once.
      for (const one of [...this.recent.keys()].sort()) this.replace.run(one, JSON.stringify(this.recent.get(one)));
    })();
    this.recent.clear();
  }

  close(): void {
    this.db.close();
  }
}

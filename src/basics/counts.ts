/** An amount for each key. Keys that are back at zero take no memory. */
export class Counts {
  private readonly byKey = new Map<string, number>();

  get empty(): boolean {
    return this.byKey.size === 0;
  }

  of(key: string): number {
    return this.byKey.get(key) ?? 0;
  }

  add(key: string, amount: number): void {
    const sum = this.of(key) + amount;
    if (sum > 0) this.byKey.set(key, sum);
    else this.byKey.delete(key);
  }
}

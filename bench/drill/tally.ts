/** Counts how often each value has occurred. */
export class Tally<Value> extends Map<Value, number> {
  add(value: Value): void {
    this.set(value, (this.get(value) ?? 0) + 1);
  }

  override toString(): string {
    return Array.from(this, ([value, count]) => `${value}: ${count}`).join(', ');
  }
}

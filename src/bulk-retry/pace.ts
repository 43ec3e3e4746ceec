export const MOST_FAILURES_IN_A_ROW = 5;

/**
 * How many attempts may be under way. Each failure uses up one of a chain's three, so a run goes one at a time until
 * one succeeds, and again after each failure. Even if all those under way then fail, they make five and no more.
 */
export class Pace {
  private width = 1;
  private failuresInARow = 0;
  givenUp = false;

  hasRoom(underWay: number): boolean {
    return underWay < this.width;
  }

  note(succeeded: boolean): void {
    this.width = succeeded ? MOST_FAILURES_IN_A_ROW : 1;
    this.failuresInARow = succeeded ? 0 : this.failuresInARow + 1;
    this.givenUp ||= this.failuresInARow >= MOST_FAILURES_IN_A_ROW;
  }
}

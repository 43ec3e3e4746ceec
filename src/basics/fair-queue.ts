import Denque from 'denque';

/** A queue in which owners take turns, so that one who has much waiting holds up no other. */
export class FairQueue<Item> {
  length = 0;
  /** In the order of their next turn. */
  private readonly byOwner = new Map<string, Denque<Item>>();

  push(owner: string, item: Item): void {
    const items = this.byOwner.get(owner) ?? new Denque();
    items.push(item);
    this.byOwner.set(owner, items);
    this.length++;
  }

  peek(): Item | undefined {
    return this.byOwner.values().next().value?.peekFront();
  }

  shift(): Item | undefined {
    for (const [owner, items] of this.byOwner) {
      this.byOwner.delete(owner);
      if (items.length > 1) this.byOwner.set(owner, items);
      this.length--;
      return items.shift();
    }
    return undefined;
  }
}

/** Settles like `work`. When the time is up it rejects with `late()`, or without that gives undefined. */
export function within<T>(ms: number, work: Promise<T>, late: () => Error): Promise<T>;
export function within<T>(ms: number, work: Promise<T>): Promise<T | undefined>;
export function within<T>(ms: number, work: Promise<T>, late?: () => Error): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    let verdict: NodeJS.Immediate | undefined;
    // Replies that arrived while this process was busy are read first.
    const timer = setTimeout(() => (verdict = setImmediate(() => (late ? reject(late()) : resolve(undefined)))), ms);
    const cancel = () => {
      clearTimeout(timer);
      clearImmediate(verdict);
    };
    work.then(cancel, cancel);
    work.then(resolve, reject);
  });
}

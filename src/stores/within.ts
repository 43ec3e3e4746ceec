/** Settles like `work`, or rejects when the time is up. */
export function within<T>(ms: number, work: Promise<T>, late: () => Error): Promise<T> {
  return new Promise((resolve, reject) => {
    let verdict: NodeJS.Immediate | undefined;
    // Replies that arrived while this process was busy are read first.
    const timer = setTimeout(() => (verdict = setImmediate(() => reject(late()))), ms);
    const cancel = () => {
      clearTimeout(timer);
      clearImmediate(verdict);
    };
    work.then(cancel, cancel);
    work.then(resolve, reject);
  });
}

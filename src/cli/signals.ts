/** A terminal and npm both pass one Ctrl+C on, so signals this close together count as one. */
const ECHO_MS = 1000;

/** Runs `stop` on SIGTERM or SIGINT and then exits. A second signal exits at once. */
export function stopOnSignal(stop: () => Promise<void>): void {
  let firstAt: number | undefined;
  const onSignal = () => {
    if (firstAt === undefined) void stop().then(() => process.exit(0));
    firstAt ??= performance.now();
    if (performance.now() - firstAt > ECHO_MS) process.exit(1);
  };
  process.on('SIGTERM', onSignal).on('SIGINT', onSignal);
}

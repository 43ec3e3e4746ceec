// Loaded into a service under test. A message from the test moves its wall clock forward.
const realNow = Date.now;
let offset = Number(process.env.TEST_CLOCK_OFFSET_MS ?? 0);
Date.now = () => realNow() + offset;

process.on('message', (next) => {
  offset = next;
  process.send('moved');
});
// A test run that is killed must leave no service behind.
process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
process.channel?.unref();

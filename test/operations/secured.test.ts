import { startCluster } from '../support/cluster.js';
import { forThisTest, ownService } from '../support/stacks.js';
import { settledList, subscribe, withOwnServers } from './support.js';

withOwnServers('an EventStoreDB with TLS and users', () => {
  test('carries the service, which names a wrong password or certificate and never prints the password', async () => {
    const { url } = forThisTest(await startCluster(1));
    const service = await ownService('embedded', { EVENTSTORE_URL: url });
    const { workspace, webhook } = await subscribe(service);

    expect(await workspace.deliver()).toEqual(await settledList(service, workspace, webhook));

    await service.stop();
    for (const [EVENTSTORE_URL, reason] of [
      [url.replace('changeit', 'changeit2'), 'refused the user name or password'],
      [url.replace(/\?.*/, ''), 'is not trusted'],
    ]) {
      await expect(service.restart({ EVENTSTORE_URL })).rejects.toThrow(reason);
    }
    expect(service.output).not.toContain('changeit');
  }, 120_000);
});

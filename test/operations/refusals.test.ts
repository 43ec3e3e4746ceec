import { randomBytes } from 'node:crypto';
import { freshPrefix } from '../support/servers.js';
import { runCli } from '../support/service.js';
import { onEachStack, onProductionStack, ownService } from '../support/stacks.js';
import { refusal, settledList, subscribe } from './support.js';

onEachStack('the master key', (stack) => {
  test('must be the right one, and is changed by listing the new one first', async () => {
    const service = await ownService(stack);
    const { workspace } = await subscribe(service);
    const [old, next] = [service.env.MASTER_KEY, randomBytes(32).toString('hex')];
    await service.stop();
    expect(await service.cli(['serve'], { MASTER_KEY: next })).toMatchObject(refusal('MASTER_KEY does not open'));

    await service.restart({ MASTER_KEY: `${next},${old}` });
    await service.restart({ MASTER_KEY: next });

    expect(await workspace.deliver()).toMatchObject([{ status: 'succeeded' }]);
    expect(await service.cli(['rebuild'], { MASTER_KEY: old })).toMatchObject(refusal('MASTER_KEY does not open'));
  });
});

test('a second serve on one data directory is refused', async () => {
  const service = await ownService('embedded');

  expect(await service.cli(['serve'], { PORT: '0' })).toMatchObject(
    refusal('Another process is using the data directory'),
  );
});

test.each(['rebuild', 'migrate'])('%s says that a data directory holds no log', async (command) => {
  expect(await runCli([command], { DATA_DIR: freshPrefix() })).toMatchObject(refusal('There is no log in'));
});

onProductionStack('the views of another log', () => {
  test('are refused and left alone, when EVENTSTORE_URL is forgotten or the prefix is mistyped', async () => {
    const service = await ownService('production');
    const { workspace, webhook } = await subscribe(service);
    const delivered = await workspace.deliver();

    for (const mistake of [{ EVENTSTORE_URL: undefined }, { EVENTSTORE_PREFIX: freshPrefix() }]) {
      for (const command of ['serve', 'rebuild']) {
        expect(await service.cli([command], { ...mistake, PORT: '0' })).toMatchObject(
          refusal('built from another log'),
        );
      }
    }

    expect(await settledList(service, workspace, webhook)).toEqual(delivered);
  });
});

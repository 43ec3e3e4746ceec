import { onEachStack, ownService } from '../support/stacks.js';
import { publishMany, settledList, subscribe, viewStoreOf } from './support.js';

onEachStack('the views', (stack) => {
  test('are rebuilt while the service serves, and nothing is sent again', async () => {
    const service = await ownService(stack);
    const { workspace, receiver, webhook } = await subscribe(service);
    await publishMany([service], workspace, 20);
    await settledList(service, workspace, webhook);
    const store = await viewStoreOf(service.env);
    const before = await store.current();

    let result;
    const rebuilding = service.cli(['rebuild']).then((ended) => (result = ended));
    let published = 20;
    while (!result) {
      if (published < 200)
        await workspace
          .publish()
          .expect(202)
          .then(() => published++);
      const { body } = await workspace.user.get(`${webhook.path}/deliveries?limit=20`).expect(200);
      expect(body.data).toHaveLength(20);
    }

    expect(await rebuilding).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('Replaying events'),
      stdout: expect.stringMatching(/Rebuilt the views from \d+ events/),
    });
    expect(await settledList(service, workspace, webhook)).toHaveLength(published);
    expect(receiver.requests).toHaveLength(published);
    const after = await store.current();
    expect(after!.name).not.toBe(before!.name);
    expect(await store.names()).toEqual([after!.name]);
  });

  test('are rebuilt at start when they are missing or of another version', async () => {
    const service = await ownService(stack);
    const { workspace, receiver, webhook } = await subscribe(service);
    await publishMany([service], workspace, 5);
    const list = await settledList(service, workspace, webhook);
    const store = await viewStoreOf(service.env);

    await service.stop();
    await store.drop((await store.current())!.name);
    await service.restart();
    expect(await settledList(service, workspace, webhook)).toEqual(list);

    await service.stop();
    const current = (await store.current())!;
    await store.switchTo(current.name, { ...current, version: 0 });
    await service.restart();
    expect(await settledList(service, workspace, webhook)).toEqual(list);
    expect(service.output).toContain('they are of another version');
    expect(receiver.requests).toHaveLength(5);
  });
});

import { serviceOrigin, stamp } from '../../src/log/origin.js';
import { adminOf } from '../support/api.js';
import { sharedService } from '../support/stacks.js';
import { until } from '../support/until.js';
import { history, withLog } from './support.js';

const APPENDS = 260;
const PER_APPEND = 1000;

describe('on a log with more events than one request looks through', () => {
  const service = sharedService('embedded');

  beforeAll(async () => {
    await service().stop();
    await withLog(service().env, async (log) => {
      const filler = Array(PER_APPEND).fill({ type: 'Filler', data: {} });
      const wanted = (user_id: string) => [{ type: 'UserAccessRevoked', data: { user_id } }];
      const appends = [wanted('first'), ...Array(APPENDS).fill(filler), wanted('last')];
      await Promise.all(appends.map((events, at) => log.append(`s-${at}`, -1, stamp(events, serviceOrigin('big'), 1))));
    });
    await service().restart();
    await until(async () => !(await adminOf(service()).get('/v1/audit/events?limit=1')).body.behind, 120_000);
  }, 180_000);

  test.each([
    ['oldest', ['first', 'last']],
    ['newest', ['last', 'first']],
  ])('a search from the %s event on takes several short pages, and misses nothing', async (order, users) => {
    const query = { type: 'UserAccessRevoked', order };
    const { body } = await adminOf(service()).get('/v1/audit/events').query(query).expect(200);

    expect(body).toMatchObject({ data: [{ data: { user_id: users[0] } }], next_cursor: expect.any(String) });
    expect((await history(adminOf(service()), query)).map(({ data }) => data.user_id)).toEqual(users);
  });

  test('four exports run at once, and one that is abandoned frees its place', async () => {
    const start = () => fetch(`${service().url}/v1/audit/export`, { headers: adminOf(service()).headers });
    const unread = await Promise.all([start(), start(), start(), start()]);

    expect(await (await start()).json()).toMatchObject({ status: 429, code: 'too_many_exports' });
    await Promise.all(unread.map((response) => response.body!.cancel()));

    await until(async () => {
      const response = await start();
      await response.body!.cancel();
      return response.ok;
    });
    expect(service().output).not.toContain('"level":"error"');
  });
});

import { randomUUID } from 'node:crypto';
import { stringify } from 'node:querystring';
import fc from 'fast-check';
import { client } from '../support/api.js';
import { answer } from '../support/receiver.js';
import { onEachStack, sharedService } from '../support/stacks.js';
import { problem } from './support/answers.js';
import { broken, fitting, type Hints, hintsFor, JUNK_TEXT } from './support/arbitraries.js';
import { type DescribedApi, describedApi, type Operation } from './support/openapi.js';
import { sharedDns, sharedReceiver } from './support/scenes.js';
import { fillPath, furnishedWorkspace, type Tenant } from './support/tenant.js';

const SEED = Number(process.env.SEED ?? 1);
const RUNS_PER_ROUTE = Number(process.env.RUNS ?? 30);

/** Half of the requests fit the description. The others have one thing wrong, in the path, the query or the body. */
function requests(api: DescribedApi, operation: Operation, tenant: Tenant, hints: Hints) {
  const oddId = fc.constantFrom('%', '%E0%A4', '%ED%A0%80', ...JUNK_TEXT.filter(Boolean).map(escaped));
  const nearId = (id: string) => fc.constantFrom(id.toUpperCase(), `${id.slice(0, -1)}f`, `${id.slice(0, -6)}fffff1`);
  const kinds = [...operation.path.matchAll(/([\w-]+)\/{/g)].map(([, kind]) => kind);

  return fc
    .record({
      ids: fc.constant(tenant.ids),
      query: fitting(operation.query, api.schemas, hints),
      body: operation.body ? fitting(operation.body, api.schemas, hints) : fc.constant(undefined),
      key: fc.constant<string | undefined>(undefined),
    })
    .chain((valid) => {
      const faults = [
        broken(valid.query).map((query) => ({ query })),
        ...(operation.body ? Array(4).fill(broken(valid.body).map((body) => ({ body }))) : []),
        ...(operation.parameters.some((parameter) => parameter.in === 'header')
          ? [fc.string().map((key) => ({ key }))]
          : []),
        ...kinds.map((kind) =>
          fc
            .oneof(oddId, nearId(tenant.ids[kind] ?? randomUUID()))
            .map((id) => ({ ids: { ...valid.ids, [kind]: id } })),
        ),
      ];
      return fc.oneof(fc.constant({}), fc.oneof(...faults)).map((fault) => ({ ...valid, ...fault }));
    });
}

const escaped = (text: string) => encodeURIComponent(text.toWellFormed());

onEachStack('requests generated from the OpenAPI document', (stack) => {
  const [dns, target] = [sharedDns(), sharedReceiver()];
  const service = sharedService(stack, () => ({ DNS_SERVERS: dns().address, MANUAL_SENDS_PER_MINUTE: '100000' }));

  test('never get a 5xx, and every answer is as the document describes it', async () => {
    target().respond(answer(500, 'broken'));
    const api = await describedApi(service());
    const furnish = () => furnishedWorkspace(service(), target().url);
    const faults: string[] = [];
    const succeeded = new Set<string>();
    let tenant = await furnish();

    for (const operation of api.operations) {
      const caller = operation.access!.includes('user') ? tenant.user : tenant.admin;
      const generated = requests(api, operation, tenant, hintsFor(tenant, target().url));
      const send = async ({ ids, query, body, key }: any) => {
        const search = stringify(query, '&', '=', { encodeURIComponent: escaped });
        const request = caller[operation.method](`${fillPath(operation.path, ids)}?${search}`, JSON.stringify(body));
        const response = await request.buffer().set(key === undefined ? {} : { 'idempotency-key': key });
        const fault = response.serverError ? 'a server error' : api.departure(operation, response);
        if (fault)
          faults.push(
            `${fault}: ${request.method} ${request.url} ${JSON.stringify(body)} → ${response.text}`.slice(0, 1500),
          );
        if (response.ok) succeeded.add(operation.name);
      };
      // Side by side, which also races each command against itself.
      await Promise.all(fc.sample(generated, { seed: SEED, numRuns: RUNS_PER_ROUTE }).map(send));
      if (operation.method !== 'get' && succeeded.has(operation.name)) tenant = await furnish();
    }

    expect(faults).toEqual([]);
    // Requests that were all turned away at the door would prove little. A link's token cannot be generated.
    expect(api.operations.map(({ name }) => name).filter((name) => !succeeded.has(name))).toEqual(['POST /v1/sign-in']);
    expect(service().output).not.toContain('"level":"error"');
  }, 300_000);

  test('the document has a page to browse it, and an unknown route gets a problem that points there', async () => {
    const anyone = client(service().url);
    await anyone.get('/docs').expect(200).expect('content-type', /html/);
    await anyone.get('/docs/swagger-ui-bundle.js').expect(200);
    await anyone.get('/v1/nothing').expect(problem(404, 'not_found', '/docs'));
  });
});

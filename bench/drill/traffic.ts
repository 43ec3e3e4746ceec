import { setTimeout as sleep } from 'node:timers/promises';
import { Agent, request } from 'undici';
import { openWorkspace, type Workspace } from '../../test/support/api.js';
import type { Received, Receiver } from '../../test/support/receiver.js';
import type { Service } from '../../test/support/service.js';
import { Tally } from './tally.js';

const WORKSPACES = 4;
/** Long enough that every fault finds requests in flight. */
const ANSWER_MS = 300;
const PATIENCE_MS = 10_000;
/** What Retry-After asks for. */
const AGAIN_MS = 2000;

const dispatcher = new Agent({ headersTimeout: PATIENCE_MS, bodyTimeout: PATIENCE_MS });

/** Undefined if the instance gave no answer. Connections are kept alive, so the drill itself needs little CPU. */
async function post(url: string, headers: Record<string, string>, body: object) {
  try {
    const answer = await request(url, {
      dispatcher,
      method: 'POST',
      headers: { ...headers, 'content-type': 'application/json' },
      body: JSON.stringify(body),
    });
    return { status: answer.statusCode, body: (await answer.body.json()) as any };
  } catch {
    return undefined;
  }
}

export const messageOf = ({ body }: Received) =>
  JSON.parse(body.toString()) as { id: string; data: { n: number }; delivery_root?: string };

/**
 * A host application that publishes at a steady rate and repeats what is not accepted, and its customers' servers.
 * Each workspace has a sound webhook and a flaky one, whose automatic retries race with retries by hand.
 */
export class Traffic {
  /** The number in each accepted event's data, by the event's id. */
  readonly accepted = new Map<string, number>();
  /** How publishers' requests ended, by status. */
  readonly answers = new Tally<number | 'none'>();
  slowestRefusalMs = 0;
  readonly workspaces: (Workspace & { flaky: { path: string } })[] = [];
  private readonly publishing = new Set<Promise<void>>();
  private readonly thawedAt = new Map<Service, number>();
  private running = true;

  constructor(
    private readonly instances: Service[],
    private readonly receiver: Receiver,
  ) {}

  async prepare(): Promise<void> {
    for (let count = 0; count < WORKSPACES; count++) {
      const workspace = await openWorkspace(this.instances[0]);
      await workspace.addWebhook(`${this.receiver.url}/sound`);
      const flaky = await workspace.addWebhook(`${this.receiver.url}/flaky`, { auto_retry: { delays_s: [1, 1] } });
      this.workspaces.push({ ...workspace, flaky });
    }
    this.receiver.respond(async (request, response) => {
      const { id, data, delivery_root } = messageOf(request);
      // One chain in 20 ends as a dead letter, and one recovers.
      const fails = request.path === '/flaky' && (data.n % 20 === 0 || (data.n % 20 === 1 && !delivery_root));
      await sleep(ANSWER_MS);
      response.writeHead(fails ? 500 : 200).end();
      if (fails) await this.retryByHand(data.n, id);
    });
  }

  /** Resolves once `stop` has been called and every event has been accepted. */
  async run(perSecond: number): Promise<void> {
    const began = performance.now();
    for (let n = 0; this.running; n++) {
      await sleep(Math.max(0, began + (1000 * n) / perSecond - performance.now()));
      const done: Promise<void> = this.publish(n).then(() => void this.publishing.delete(done));
      this.publishing.add(done);
    }
    await Promise.all(this.publishing);
  }

  stop(): void {
    this.running = false;
  }

  /** Requests that waited for a frozen instance say nothing about how quickly the service refuses. */
  thawed(instance: Service): void {
    this.thawedAt.set(instance, performance.now());
  }

  private async publish(n: number): Promise<void> {
    const { admin, path } = this.workspaces[n % WORKSPACES];
    for (let turn = Math.floor(Math.random() * 2); ; turn++, await sleep(AGAIN_MS)) {
      const [instance, began] = [this.instances[turn % 2], performance.now()];
      const headers = { ...admin.headers, 'idempotency-key': String(n) };
      const answer = await post(`${instance.url}${path}/events`, headers, { event: 'page.published', data: { n } });
      const status = answer?.status ?? 'none';
      this.answers.add(status);
      if (answer?.status === 202) return void this.accepted.set(answer.body.id, n);
      if (status === 503 && began > (this.thawedAt.get(instance) ?? 0)) {
        this.slowestRefusalMs = Math.max(this.slowestRefusalMs, performance.now() - began);
      }
      if (status !== 503 && status !== 'none') return;
    }
  }

  private async retryByHand(n: number, deliveryId: string): Promise<void> {
    const { user, flaky } = this.workspaces[n % WORKSPACES];
    await sleep(1000 + 300 * Math.random());
    await Promise.all(
      this.instances.map(({ url }) => post(`${url}${flaky.path}/deliveries/${deliveryId}/retry`, user.headers, {})),
    );
  }
}

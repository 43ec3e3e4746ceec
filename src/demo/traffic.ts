import { setTimeout } from 'node:timers/promises';
import { ApiClient, workspacePath } from '../local/api-client.js';
import { type Kind, KINDS } from './receivers.js';

export const DEMO_PATH = workspacePath('demo');

const FIRST_EVENTS = 8;

const DESCRIPTIONS: Record<Kind, string> = {
  healthy: 'Always answers 200',
  flaky: 'Fails every other first delivery, and takes retries',
  dead: 'Always answers 500',
};

interface Delivery {
  id: string;
  webhook_id: string;
  status: string;
}

const sample = (n: number) =>
  n % 2 === 0
    ? { event: 'page.published', data: { page_id: 40 + (n % 7), version: n + 1, published_by_user_id: 7 } }
    : {
        event: 'form.submitted',
        data: { form_id: 3, submission_id: 1000 + n, values: { email: `visitor${n}@example.com`, topic: 'Pricing' } },
      };

/** Plays the host application, the billing system and an owner, through the API alone. */
export class DemoTraffic {
  private published = 0;

  constructor(private readonly admin: ApiClient) {}

  signInLink() {
    const user = { user_id: 'demo-owner', role: 'owner' };
    return this.admin.json<{ url: string; token: string }>('POST', `${DEMO_PATH}/sign-in-links`, user);
  }

  async token(scope: string): Promise<string> {
    return (await this.admin.json<{ token: string }>('POST', '/v1/tokens', { name: `Demo ${scope}`, scope })).token;
  }

  publish() {
    return this.admin.json<{ id: string | null }>('POST', `${DEMO_PATH}/events`, sample(this.published++));
  }

  /** Creates the webhooks, and sends and retries enough to fill Deliveries, Replays and Dead Letters. */
  async fill(receivers: { url: string; secrets: Map<string, string> }): Promise<void> {
    await this.admin.fetch('PUT', `${DEMO_PATH}/plan`, { plan: 'pro' });
    const owner = await this.signIn();
    for (const kind of KINDS.toReversed()) {
      const { id, secret } = await owner.json<{ id: string; secret: string }>('POST', `${DEMO_PATH}/webhooks`, {
        url: `${receivers.url}/${kind}`,
        events: ['page.published', 'form.submitted'],
        description: DESCRIPTIONS[kind],
      });
      receivers.secrets.set(kind, secret);
      await owner.fetch('POST', `${DEMO_PATH}/webhooks/${id}/test`);
    }
    await Promise.all(
      Array.from({ length: FIRST_EVENTS }, async (_, n) => {
        const deliveries = await this.finished((await this.publish()).id ?? '');
        // None, one and two retries in turn leave chains at every stage.
        for (let delivery of deliveries) {
          for (let retries = n % 3; retries > 0 && delivery.status === 'failed'; retries--) {
            const path = `${DEMO_PATH}/webhooks/${delivery.webhook_id}/deliveries/${delivery.id}/retry`;
            delivery = await owner.json<Delivery>('POST', path);
          }
        }
      }),
    );
  }

  private async signIn(): Promise<ApiClient> {
    const { token } = await this.signInLink();
    const { headers } = await this.admin.fetch('POST', '/v1/sign-in', { token });
    return new ApiClient(this.admin.url, { cookie: headers.get('set-cookie')?.split(';')[0] ?? '' });
  }

  private async finished(eventId: string): Promise<Delivery[]> {
    for (;;) {
      await setTimeout(50);
      const { deliveries } = await this.admin.json<{ deliveries: Delivery[] }>('GET', `${DEMO_PATH}/events/${eventId}`);
      if (deliveries.every(({ status }) => status !== 'pending')) return deliveries;
    }
  }
}

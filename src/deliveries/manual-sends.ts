import { Inject, Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Refusal } from '../basics/refusal.js';
import { SETTINGS, type Settings } from '../settings/settings.js';

/** Limits each workspace's tests and retries on this instance, so that nobody can flood a third party with them. */
@Injectable()
export class ManualSends {
  private readonly counts = new LRUCache<string, number>({ max: 100_000, ttl: 60_000, noUpdateTTL: true });

  constructor(@Inject(SETTINGS) private readonly settings: Settings) {}

  admit(workspace: string): void {
    if (!this.settings.SENDING) {
      throw new Refusal(503, 'sending_off', 'The operator has switched sending off.', { retry_after: 60 });
    }
    const [count, limit] = [this.counts.get(workspace) ?? 0, this.settings.MANUAL_SENDS_PER_MINUTE];
    if (count >= limit) {
      const retry_after = Math.max(1, Math.ceil(this.counts.getRemainingTTL(workspace) / 1000));
      const detail = `A workspace can make ${limit} tests and retries a minute.`;
      throw new Refusal(429, 'rate_limited', detail, { retry_after, limit });
    }
    this.counts.set(workspace, count + 1);
  }
}

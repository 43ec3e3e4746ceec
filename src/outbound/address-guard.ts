import { isIP } from 'node:net';
import { LRUCache } from 'lru-cache';
import { NetworkError } from './network-error.js';
import type { Resolver } from './resolver.js';
import { within } from '../basics/within.js';

const MAX_TTL_S = 5;
const MAX_HOSTS = 20_000;

/** Turns a host into the addresses that a connection may go to. */
export class AddressGuard {
  private readonly answers = new LRUCache<string, { addresses: string[]; expiresAt: number }>({ max: MAX_HOSTS });
  private readonly lookups = new Map<string, Promise<string[]>>();

  constructor(
    private readonly resolver: Resolver,
    private readonly isAllowed: (address: string) => boolean,
    private readonly timeoutMs: number,
  ) {}

  /** Rejects with a NetworkError if the host has no address, or a single one that is not allowed. */
  addressesOf(host: string): string[] | Promise<string[]> {
    const answer = this.answers.get(host);
    if (answer && performance.now() < answer.expiresAt) return answer.addresses;

    let lookup = this.lookups.get(host);
    if (!lookup) {
      lookup = this.lookUp(host).finally(() => this.lookups.delete(host));
      this.lookups.set(host, lookup);
    }
    return lookup;
  }

  private async lookUp(host: string): Promise<string[]> {
    const records = isIP(host)
      ? [{ address: host, ttl: MAX_TTL_S }]
      : await within(this.timeoutMs, this.resolver.resolve(host));
    if (!records) throw new NetworkError('dns_timeout');

    const addresses = records.map(({ address }) => address);
    if (!addresses.every(this.isAllowed)) throw new NetworkError('blocked_address');
    const ttl = Math.min(MAX_TTL_S, ...records.map((record) => record.ttl));
    this.answers.set(host, { addresses, expiresAt: performance.now() + ttl * 1000 });
    return addresses;
  }
}

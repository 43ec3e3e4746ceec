import type { RecordWithTtl } from 'node:dns';
import dns from 'node:dns/promises';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { codeOf, NetworkError } from './network-error.js';
import { within } from './within.js';

export interface Resolver {
  /** At least one address, in the order to try them, each with its TTL in seconds. */
  resolve(name: string): Promise<RecordWithTtl[]>;
  close?(): void;
}

/** Some name servers never answer AAAA queries. That must not hold up a name that has an IPv4 address. */
const IPV6_GRACE_MS = 500;

/** Replies to more than this, unread until the next turn of the event loop, would overflow the one UDP socket. */
const LOOKUPS_PER_TURN = 64;

const NO_SUCH_RECORD = new Set(['ENOTFOUND', 'ENODATA']);

/** Asks name servers through c-ares, on the event loop: a silent name takes up no thread that others wait for. */
export class DnsResolver implements Resolver {
  // c-ares cuts a try down to 250 ms once a server has proved fast. Five doubling tries still outlast a slow name.
  private readonly channel = new dns.Resolver({ timeout: 1000, tries: 5 });
  private turn = Promise.resolve();
  private lookupsInTurn = 0;

  constructor(servers: readonly string[]) {
    if (servers.length > 0) this.channel.setServers(servers);
  }

  async resolve(name: string): Promise<RecordWithTtl[]> {
    await this.pace();
    const errors: unknown[] = [];
    const none = (error: unknown) => {
      errors.push(error);
      return [];
    };
    const askingV6 = this.channel.resolve6(name, { ttl: true }).catch(none);
    const v4 = await this.channel.resolve4(name, { ttl: true }).catch(none);
    const v6 = (await (v4.length > 0 ? within(IPV6_GRACE_MS, askingV6) : askingV6)) ?? [];
    if (v4.length + v6.length === 0) throw lookupError(errors);
    // Each family's first address comes early, so that a family that is broken as a whole costs one try.
    return [...v4.slice(0, 1), ...v6.slice(0, 1), ...v4.slice(1), ...v6.slice(1)];
  }

  close(): void {
    this.channel.cancel();
  }

  /** Spreads a burst over turns of the event loop. It never waits for an answer, so silent names hold nobody up. */
  private pace(): Promise<void> {
    if (++this.lookupsInTurn > LOOKUPS_PER_TURN) {
      this.turn = this.turn.then(() => nextTurn());
      this.lookupsInTurn = 1;
    }
    return this.turn;
  }
}

/** Finds names as other programs on this machine do, hosts file and search domains included. */
export const systemResolver: Resolver = {
  async resolve(name) {
    const found = await dns.lookup(name, { all: true }).catch((error: unknown) => {
      throw lookupError([error]);
    });
    return found.map(({ address }) => ({ address, ttl: 1 }));
  },
};

function lookupError(errors: unknown[]): NetworkError {
  const codes = errors.map(codeOf);
  if (codes.every((code) => NO_SUCH_RECORD.has(code))) return new NetworkError('dns_not_found');
  return new NetworkError(codes.includes('ETIMEOUT') ? 'dns_timeout' : 'dns_failed');
}

import type { RecordWithTtl, ResolverOptions } from 'node:dns';
import dns, { type Resolver as Channel } from 'node:dns/promises';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { codeOf, NetworkError } from './network-error.js';
import { within } from '../basics/within.js';

export interface Resolver {
  /** At least one address, in the order to try them, each with its TTL in seconds. */
  resolve(name: string): Promise<RecordWithTtl[]>;
  close?(): void;
}

/** Some name servers never answer AAAA queries. That must not hold up a name that has an IPv4 address. */
const IPV6_GRACE_MS = 500;

/** A name that takes longer is asked for a second time, patiently. */
const PROMPT_MS = 600;

/** Replies to more than this, unread until the next turn of the event loop, would overflow the one UDP socket. */
const LOOKUPS_PER_TURN = 64;

const NO_SUCH_RECORD = new Set(['ENOTFOUND', 'ENODATA']);

/** Asks name servers through c-ares, on the event loop: a silent name takes up no thread that others wait for. */
export class DnsResolver implements Resolver {
  private readonly channel: Channel;
  private turn = Promise.resolve();
  private lookupsInTurn = 0;

  constructor(private readonly servers: readonly string[]) {
    this.channel = this.openChannel({ timeout: 1000, tries: 5 });
  }

  async resolve(name: string): Promise<RecordWithTtl[]> {
    await this.pace();
    const asking = ask(this.channel, name);
    const prompt = await within(PROMPT_MS, asking);
    if (prompt) return prompt;

    // The shared channel copes with lost packets and dead servers, but not with a slow name: c-ares shortens its tries
    // once a server has proved fast, and drops an answer that comes after its try. A new channel waits its full time.
    const patient = this.openChannel({ timeout: 5000, tries: 1 });
    return Promise.race([asking, ask(patient, name)]).finally(() => patient.cancel());
  }

  close(): void {
    this.channel.cancel();
  }

  private openChannel(options: ResolverOptions): Channel {
    const channel = new dns.Resolver(options);
    if (this.servers.length > 0) channel.setServers(this.servers);
    return channel;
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

async function ask(channel: Channel, name: string): Promise<RecordWithTtl[]> {
  const errors: unknown[] = [];
  const none = (error: unknown) => {
    errors.push(error);
    return [];
  };
  const askingV6 = channel.resolve6(name, { ttl: true }).catch(none);
  const v4 = await channel.resolve4(name, { ttl: true }).catch(none);
  const v6 = (await (v4.length > 0 ? within(IPV6_GRACE_MS, askingV6) : askingV6)) ?? [];
  if (v4.length + v6.length === 0) throw lookupError(errors);
  // Each family's first address comes early, so that a family that is broken as a whole costs one try.
  return [...v4.slice(0, 1), ...v6.slice(0, 1), ...v4.slice(1), ...v6.slice(1)];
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

import type { SecureContext } from 'node:tls';
import { LRUCache } from 'lru-cache';
import { Counts } from '../basics/counts.js';
import { AddressGuard } from './address-guard.js';
import { addressRule } from './address-rules.js';
import { ConnectionPool } from './connection-pool.js';
import { connectDirectly, type Connector } from './connector.js';
import { Dialer } from './dialer.js';
import { exchange } from './exchange.js';
import type { NetworkFailure, UrlRefusal } from './failures.js';
import { failureOf, NetworkError } from './network-error.js';
import { Outbound, type Exchange, type OutboundRequest, type OutboundSettings, type UrlCheck } from './outbound.js';
import { proxyConnector } from './proxy-connector.js';
import { DnsResolver, systemResolver, type Resolver } from './resolver.js';
import { targetOf, type Target } from './target.js';
import { TlsClient } from './tls-client.js';
import { parseTargetUrl } from './url-rules.js';

/** Replacements for the parts that touch the machine. */
export interface OutboundParts {
  resolver?: Resolver;
  connector?: Connector;
  /** Whom to trust, for a process that makes its authority after NODE_EXTRA_CA_CERTS was read. */
  secureContext?: SecureContext;
}

/** Customers' requests and the operator's each have one, and share nothing of it. */
interface Route {
  targets: LRUCache<string, Target>;
  guard: AddressGuard;
  pool: ConnectionPool;
}

const REFUSALS: Partial<Record<NetworkFailure, UrlRefusal>> = {
  blocked_address: 'url_private_address',
  dns_not_found: 'url_name_not_found',
};

export class GuardedOutbound extends Outbound {
  private readonly resolver: Resolver;
  private readonly guarded: Route;
  private readonly exempt: Route;
  /** How many requests are under way, by URL. */
  private readonly inFlight = new Counts();
  private closing: Promise<void> | undefined;
  private onIdle: (() => void) | undefined;

  constructor(
    private readonly settings: OutboundSettings,
    parts: OutboundParts = {},
  ) {
    super();
    const { allowedPrivateNetworks, dnsServers, proxyUrl, connectTimeoutMs } = settings;
    const tls = new TlsClient(parts.secureContext);
    const direct = parts.connector ?? connectDirectly;
    this.resolver = parts.resolver ?? new DnsResolver(dnsServers);
    this.guarded = {
      targets: new LRUCache({ max: 20_000, memoMethod: customerTarget }),
      guard: new AddressGuard(this.resolver, addressRule(allowedPrivateNetworks), connectTimeoutMs),
      pool: new ConnectionPool(new Dialer(proxyUrl ? proxyConnector(proxyUrl, tls) : direct, tls)),
    };
    this.exempt = {
      targets: new LRUCache({ max: 8, memoMethod: operatorTarget }),
      guard: new AddressGuard(systemResolver, () => true, connectTimeoutMs),
      pool: new ConnectionPool(new Dialer(direct, new TlsClient(parts.secureContext))),
    };
  }

  async check(typed: string): Promise<UrlCheck> {
    const url = typed.trim();
    const target = parseTargetUrl(url);
    if (typeof target === 'string') return { refusal: target };
    try {
      await this.guarded.guard.addressesOf(target.host);
      return { url };
    } catch (error) {
      return { refusal: REFUSALS[failureOf(error, 'dns_failed')] ?? 'url_lookup_failed' };
    }
  }

  async send(request: OutboundRequest): Promise<Exchange> {
    const { connectTimeoutMs, responseTimeoutMs } = this.settings;
    const { targets, guard, pool } = request.exempt ? this.exempt : this.guarded;
    let startedAt = performance.now();
    const elapsed = () => Math.round(performance.now() - startedAt);
    const left = (limitMs: number) => Math.max(1, Math.min(limitMs, responseTimeoutMs) - elapsed());
    let resent = false;

    const others = this.inFlight.of(request.url);
    this.inFlight.add(request.url, 1);
    try {
      const target = targets.memo(request.url);
      const addresses = await guard.addressesOf(target.host);
      let kept = pool.take(target.origin, addresses);
      if (!kept) {
        // The wait is of our own making, so it is not taken from the receiver's time.
        const spent = performance.now() - startedAt;
        kept = await pool.next(target, addresses, others === 0);
        startedAt = performance.now() - spent;
      }
      let connectBy = connectTimeoutMs;
      for (;;) {
        const connection = kept ?? (await pool.open(target, addresses, left(connectBy)));
        const outcome = await exchange(connection, target, request, left(responseTimeoutMs));
        pool.release(connection);
        if (outcome.response) return { durationMs: elapsed(), resent, response: outcome.response };

        // A server may close an idle connection just as it is reused. That earns one more try, on a new one.
        const wasStale = kept && outcome.failure === 'connection_reset' && !outcome.answered;
        if (!wasStale) return { durationMs: elapsed(), resent, failure: outcome.failure };
        kept = undefined;
        resent = outcome.written;
        connectBy = elapsed() + connectTimeoutMs;
      }
    } catch (error) {
      return { durationMs: elapsed(), resent, failure: failureOf(error, 'sender_error') };
    } finally {
      this.inFlight.add(request.url, -1);
      if (this.inFlight.empty) this.onIdle?.();
    }
  }

  /** Lets requests in flight finish, so that a shutdown fails none. */
  async close(): Promise<void> {
    if (!this.inFlight.empty) await (this.closing ??= new Promise((resolve) => (this.onIdle = resolve)));
    this.guarded.pool.close();
    this.exempt.pool.close();
    this.resolver.close?.();
  }
}

/** The rules apply again at sending, since a stored URL may be older than a rule. */
function customerTarget(url: string): Target {
  const target = parseTargetUrl(url);
  if (typeof target !== 'string') return target;
  throw new NetworkError(target === 'url_internal_name' ? 'blocked_address' : 'invalid_request');
}

function operatorTarget(text: string): Target {
  const url = URL.parse(text);
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:') throw new NetworkError('invalid_request');
  return targetOf(url);
}

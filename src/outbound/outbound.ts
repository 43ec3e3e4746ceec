import type { NetworkFailure, UrlRefusal } from './failures.js';

export interface OutboundSettings {
  /** CIDRs that targets may lie in although they are not public. */
  allowedPrivateNetworks: readonly string[];
  /** `address:port` each; empty for the system's. */
  dnsServers: readonly string[];
  /** An HTTP or HTTPS proxy that every guarded request tunnels through. */
  proxyUrl: string | undefined;
  /** For the lookup, TCP and TLS together. */
  connectTimeoutMs: number;
  /** For the whole exchange. */
  responseTimeoutMs: number;
}

export interface OutboundRequest {
  url: string;
  /** Names and values, alternating. */
  headers: string[];
  body: Buffer;
  /** The operator's own URL: it may be http or private, and shares no connection with a guarded request. */
  exempt: boolean;
}

export interface OutboundResponse {
  status: number;
  /** Lower-case names and their values, alternating. 8 KiB at most; further headers are left out. */
  headers: string[];
  /** The first 4 KiB. */
  body: Buffer;
}

export type Exchange = {
  durationMs: number;
  /** A kept-alive connection closed before any byte of a response, and the request went out once more. */
  resent: boolean;
} & ({ response: OutboundResponse; failure?: undefined } | { response?: undefined; failure: NetworkFailure });

export type UrlCheck = { url: string; refusal?: undefined } | { refusal: UrlRefusal };

/** The only way out of the service. */
export abstract class Outbound {
  /** Judges a URL as a user typed it, its name's addresses included, and gives the form to store. */
  abstract check(url: string): Promise<UrlCheck>;

  /** Guards and POSTs. Never rejects. */
  abstract send(request: OutboundRequest): Promise<Exchange>;

  abstract close(): Promise<void>;
}

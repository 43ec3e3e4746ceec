import { LogUnavailable } from '../../log/event-log.js';

/** gRPC's status codes. */
const PERMISSION_DENIED = 7;
const UNAUTHENTICATED = 16;

export interface CallError extends Error {
  code?: number;
  details?: string;
  metadata?: { getMap(): Record<string, unknown> };
}

/** A failure that another try would only repeat. */
export class Refused extends LogUnavailable {}

/** The position is not where a record of this node's log begins. A reader of the feed waits, as in any outage. */
export class NoSuchPosition extends Refused {}

export function leaderNamedBy(error: CallError): string | undefined {
  const { 'leader-endpoint-host': host, 'leader-endpoint-port': port } = error.metadata?.getMap() ?? {};
  return typeof host === 'string' ? `${host}:${String(port)}` : undefined;
}

export const accessDenied = (hosts: string) =>
  new Refused(`EventStoreDB at ${hosts} denied access. The URL must name a user who may write and read $all.`);

export function explain(error: CallError, hosts: string): LogUnavailable {
  const reason = (error.details ?? error.message).replace(/\s*Resolution note:\s*$/, '');
  if (error.code === UNAUTHENTICATED) return new Refused(`EventStoreDB at ${hosts} refused the user name or password`);
  if (error.code === PERMISSION_DENIED) return accessDenied(hosts);
  // grpc-js passes on TLS failures as text alone.
  if (/certificate|\bcert\b/i.test(reason)) {
    return new Refused(`The certificate of EventStoreDB at ${hosts} is not trusted. Check tlsCAFile. (${reason})`);
  }
  const hint = /SSL routines|secure TLS connection/.test(reason) ? ' A server without TLS needs ?tls=false.' : '';
  return new LogUnavailable(`EventStoreDB at ${hosts} is unavailable.${hint} (${reason.trim()})`);
}

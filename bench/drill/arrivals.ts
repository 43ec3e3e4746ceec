import { deliveryId } from '../../src/publications/ids.js';
import type { Received } from '../../test/support/receiver.js';
import { messageOf } from './traffic.js';

/** Judges what the receivers got. Chains are told apart by the webhook and the event's data, never by an id. */
export function judgeArrivals(requests: Received[], accepted: Map<string, number>) {
  const eventIds = new Map([...accepted].map(([id, n]) => [n, id]));
  const chains = new Map<string, Map<string, Buffer>>();
  let [repeats, strangers] = [0, 0];
  for (const request of requests) {
    const { id, data, delivery_root } = messageOf(request);
    const key = `${request.path} ${data.n}`;
    const chain = chains.get(key) ?? new Map<string, Buffer>();
    chains.set(key, chain);
    const first = chain.get(id);
    if (first) repeats++;
    else chain.set(id, request.body);
    const root = deliveryId(eventIds.get(data.n) ?? '', request.path === '/sound' ? 0 : 1, 1);
    const faithful = (delivery_root ?? id) === root && request.headers['x-linkharbor-delivery-id'] === id;
    if (!faithful || (first && !first.equals(request.body))) strangers++;
  }
  return {
    repeats,
    /** Requests whose id or body is not what the first request, or the publisher's answer, calls for. */
    strangers,
    lost: [...accepted.values()].filter((n) => !chains.has(`/sound ${n}`) || !chains.has(`/flaky ${n}`)).length,
    overlong: [...chains.values()].filter((chain) => chain.size > 3).length,
  };
}

import { createHmac, randomUUID } from 'node:crypto';

// An event's id is a UUID whose last six digits are zero. A delivery's id fills five of them with its place in
// the fan-out and the last with its attempt. Any delivery id therefore leads to its stream without a view.
const STEM = 30;
const ZEROS = '000000';

/** Begins with the clock's low bits, which keeps new streams together in the log's index. 66 bits stay random. */
export const randomEventId = () =>
  eventIdOf((Date.now() % 2 ** 32).toString(16).padStart(8, '0') + randomUUID().slice(8));

/** The same workspace and idempotency key always name the same stream. */
export function keyedEventId(secret: Buffer, workspace: string, idempotencyKey: string): string {
  const hex = createHmac('sha256', secret)
    .update(JSON.stringify([workspace, idempotencyKey]))
    .digest('hex');
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-4${hex.slice(12, 15)}-8${hex.slice(15, 18)}-${hex.slice(18, 24)}${ZEROS}`;
}

/** Joined, since V8 would keep a template's parts as a tree of four times the size, for as long as the delivery waits. */
export const deliveryId = (eventId: string, place: number, attempt: number) =>
  [eventId.slice(0, STEM), place.toString(16).padStart(5, '0'), attempt].join('');

export const eventIdOf = (deliveryId: string) => deliveryId.slice(0, STEM) + ZEROS;

export const placeOf = (deliveryId: string) => parseInt(deliveryId.slice(STEM, -1), 16);

export const attemptOf = (deliveryId: string) => parseInt(deliveryId.slice(-1), 16);

/** The id of the first delivery in the same chain. */
export const rootOf = (deliveryId: string) => `${deliveryId.slice(0, -1)}1`;

export const publicationStream = (eventId: string) => `event-${eventId}`;

import type { AuditEvent } from '../audit-schemas.js';

/** `code` is stable. `where` names an event, a line or a row. */
export type Report = (code: string, where: string, message: string) => void;

export type Place = Pick<AuditEvent, 'stream' | 'revision' | 'position'>;

export const placeOfEvent = ({ stream, revision, position }: Place) =>
  `stream ${stream}, revision ${revision}, position ${position}`;

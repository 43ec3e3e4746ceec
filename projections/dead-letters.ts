import type { Stored } from '../src/log/event-log.js';
import type { PublicationEvent } from '../src/publications/publication-events.js';
import { eachEvent, put, type ViewTable } from './projection.js';
import { type ChainRow, chainRow, chainRowId } from './replays.js';

export const deadLetterTable: ViewTable<ChainRow> = { name: 'dead_letters', indexes: [] };

export const deadLetters = eachEvent([deadLetterTable], ({ type, data, position }: Stored<PublicationEvent>) =>
  type === 'DeadLettered' ? put(deadLetterTable, chainRowId(data), position, chainRow(data)) : undefined,
);

import { TEST_EVENT } from '../src/catalog/test-event.js';
import type { Stored } from '../src/log/event-log.js';
import type { PublicationEvent } from '../src/publications/publication-events.js';
import { eachEvent, put, type ViewTable } from './projection.js';

/** For each webhook, the id of the test that finished last. */
export const lastTestTable: ViewTable<string> = { name: 'last_tests', indexes: [] };

export const lastTests = eachEvent([lastTestTable], ({ type, data, position }: Stored<PublicationEvent>) =>
  (type === 'DeliverySucceeded' || type === 'DeliveryFailed') && data.event === TEST_EVENT && data.attempt === 1
    ? put(lastTestTable, data.webhook_id, position, data.delivery_id)
    : undefined,
);

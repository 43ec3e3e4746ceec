import { calendar } from './calendar.js';
import { deadLetters } from './dead-letters.js';
import { deliveries } from './deliveries.js';
import { history } from './history.js';
import { hourlyStats } from './hourly-stats.js';
import { lastTests } from './last-tests.js';
import type { Projection } from './projection.js';
import { replays } from './replays.js';
import { tokens } from './tokens.js';

/** Raise it whenever a table or a row changes its shape. Views of another version are rebuilt at start. */
export const VIEWS_VERSION = 1;

export const PROJECTIONS: readonly Projection[] = [
  deliveries,
  replays,
  deadLetters,
  lastTests,
  hourlyStats,
  tokens,
  history,
  calendar,
];

export const TABLES = PROJECTIONS.flatMap((projection) => projection.tables);

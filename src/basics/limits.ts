/** The fixed limits. Those that an operator can change are settings. */
export const LIMITS = {
  attempts: 3,
  batchEvents: 500,
  batchBytes: 16 * 1024 * 1024,
  bodyBytes: 64 * 1024,
  customHeaders: 10,
  descriptionCharacters: 255,
  headerValueLength: 2048,
  idLength: 128,
  idempotencyKeyLength: 255,
  nestingDepth: 64,
  pageSize: 250,
  /** An event's whole fan-out is named in one append, and EventStoreDB takes 1 MiB. */
  webhooksPerWorkspace: 1000,
} as const;

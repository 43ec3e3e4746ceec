import { pipeline } from 'node:stream/promises';
import { Controller, Res } from '@nestjs/common';
import { z } from 'zod';
import { Logger } from '../../basics/logger.js';
import { Refusal } from '../../basics/refusal.js';
import { type Call, Input, type Reply, Route, route } from '../../http/route.js';
import { selectionFor, SelectionQuery } from '../selection.js';
import { Exporter } from './exporter.js';
import { PublicKey } from './format.js';

/** Each export reads the whole log, on the thread that also delivers. */
const MOST_AT_ONCE = 4;
const STALLED_MS = 120_000;

const NDJSON = 'application/x-ndjson';

const getPublicKey = route({
  name: 'getAuditPublicKey',
  method: 'GET',
  path: '/v1/audit/public-key',
  access: ['anyone'],
  summary: 'The key that exports are signed with',
  response: z.object({ algorithm: z.literal('Ed25519'), public_key: PublicKey }),
});

const exportHistory = route({
  name: 'exportHistory',
  method: 'GET',
  path: '/v1/audit/export',
  access: ['auditor'],
  summary: 'The history as a signed, hash-chained file, which `audit verify` checks',
  query: SelectionQuery,
  response: z.string(),
  responseType: NDJSON,
});

@Controller()
export class AuditExportController {
  private running = 0;

  constructor(
    private readonly exporter: Exporter,
    private readonly logger: Logger,
  ) {}

  @Route(getPublicKey)
  publicKey(): Awaited<Reply<typeof getPublicKey>> {
    return { algorithm: 'Ed25519', public_key: this.exporter.publicKey };
  }

  /** `@Res` tells Nest that the answer is written here. */
  @Route(exportHistory)
  async export(@Input() { caller, query, response }: Call<typeof exportHistory>, @Res() _: unknown): Promise<void> {
    const selection = selectionFor(caller, query);
    if (this.running >= MOST_AT_ONCE) {
      const detail = `This instance is already writing ${MOST_AT_ONCE} exports. Try again when one has ended.`;
      throw new Refusal(429, 'too_many_exports', detail, { retry_after: 10, limit: MOST_AT_ONCE });
    }
    this.running++;
    try {
      const text = await this.exporter.open(selection);
      response.setTimeout(STALLED_MS, () => response.destroy());
      await pipeline(text, response.writeHead(200, { 'content-type': `${NDJSON}; charset=utf-8` }));
    } catch (error) {
      // It is too late for a problem document, so only the log can name the cause.
      const abandoned = (error as NodeJS.ErrnoException).code === 'ERR_STREAM_PREMATURE_CLOSE';
      if (response.headersSent && !abandoned) this.logger.error({ err: error }, 'an export broke off');
      throw error;
    } finally {
      this.running--;
    }
  }
}

import { Controller } from '@nestjs/common';
import { z } from 'zod';
import { READER } from '../access/caller.js';
import { Catalog } from '../catalog/catalog.js';
import { Keyring } from '../keys/keyring.js';
import { type Call, H, Input, type Reply, Route, route } from '../http/route.js';
import { headerNames, signatureFault, TOLERANCE_SECONDS } from '../signing/signature.js';
import { requireWebhook } from '../workspaces/workspace.js';
import { Workspaces } from '../workspaces/workspaces.js';
import { LANGUAGES, snippetsFor } from './snippets.js';

const getKit = route({
  name: 'getVerificationKit',
  method: 'GET',
  path: `${H}/verification-kit`,
  access: READER,
  summary: 'What a receiver needs to check signatures, without the secret',
  response: z
    .object({
      algorithm: z.string(),
      headers: z.object({
        event: z.string(),
        delivery_id: z.string(),
        timestamp: z.string(),
        signature: z.string(),
        signature_version: z.string(),
      }),
      message_format: z.string(),
      signature_format: z.string(),
      tolerance_seconds: z.int(),
      snippets: z.record(z.enum(LANGUAGES), z.string()).meta({ description: 'Code that checks a delivery.' }),
    })
    .meta({ id: 'VerificationKit' }),
});

const verifySignature = route({
  name: 'verifySignature',
  method: 'POST',
  path: `${H}/verify-signature`,
  access: ['user'],
  summary: 'Check the signature of a delivery from the last 5 minutes',
  body: z.strictObject({
    delivery_id: z.string().max(200),
    timestamp: z.union([z.string().max(200), z.int()]).transform(String),
    signature: z.string().max(400),
    body: z.string(),
  }),
  // In a JSON string, a byte of the payload can take six.
  bodyBytes: (settings) => 6 * (settings.MAX_PAYLOAD_BYTES + 4096),
  response: z.object({ valid: z.boolean(), reason: z.enum(['malformed', 'expired', 'mismatch']).optional() }),
});

@Controller()
export class VerificationController {
  constructor(
    private readonly workspaces: Workspaces,
    private readonly catalog: Catalog,
    private readonly keyring: Keyring,
  ) {}

  @Route(getKit)
  async kit(@Input() { params }: Call<typeof getKit>): Reply<typeof getKit> {
    requireWebhook(await this.workspaces.get(params.workspace), params.id);
    return {
      algorithm: 'HMAC-SHA256',
      headers: headerNames(this.catalog.brand),
      message_format: 'timestamp.delivery_id.body',
      signature_format: 'sha256=<hex>',
      tolerance_seconds: TOLERANCE_SECONDS,
      snippets: snippetsFor(this.catalog.brand),
    };
  }

  @Route(verifySignature)
  async verify(@Input() { params, body }: Call<typeof verifySignature>): Reply<typeof verifySignature> {
    const { sealedSecret } = requireWebhook(await this.workspaces.get(params.workspace), params.id);
    const signed = { ...body, deliveryId: body.delivery_id };
    const reason = signatureFault(this.keyring.openSecret(sealedSecret), signed, Date.now());
    return { valid: reason === undefined, reason };
  }
}

import { LIMITS } from '../basics/limits.js';
import { invalidField } from '../basics/refusal.js';
import type { WebhookConfig } from '../workspaces/workspace-events.js';

/** Shown in place of a value. Sent back as a value, it keeps the stored one. */
export const MASK = '********';

/** Ours, those of Standard Webhooks, and those that frame or route a request. */
const RESERVED =
  /^(content-(type|length|encoding|range)|user-agent|host|connection|keep-alive|transfer-encoding|te|trailer|upgrade|expect|accept-encoding|http2-settings|proxy-.*|webhook-(id|timestamp|signature))$/;

/** Checks an owner's headers, and seals their values. */
export function sealHeaders(
  given: Record<string, string>,
  stored: WebhookConfig['headers'],
  brand: string,
  seal: (value: string) => string,
): WebhookConfig['headers'] {
  const entries = Object.entries(given);
  if (entries.length > LIMITS.customHeaders) {
    throw invalidField('headers', 'too_many_headers', `can be ${LIMITS.customHeaders} at most.`);
  }
  const seen = new Set<string>();
  return entries.map(([rawName, rawValue]) => {
    const [name, value] = [rawName.trim(), rawValue.trim()];
    const folded = name.toLowerCase();
    const refuse = (code: string, why: string) => invalidField('headers', code, `"${name.slice(0, 100)}" ${why}.`);
    if (!/^[a-z0-9][\w.-]{0,99}$/.test(folded)) throw refuse('invalid_header_name', 'is not a header name');
    if (RESERVED.test(folded) || folded.startsWith(`x-${brand.toLowerCase()}-`)) {
      throw refuse('reserved_header', 'is set by the service');
    }
    if (seen.has(folded)) throw refuse('duplicate_header', 'is named twice');
    seen.add(folded);
    if (!/^[ -~]+$/.test(value) || value.length > LIMITS.headerValueLength) {
      throw refuse(
        'invalid_header_value',
        `needs a value of up to ${LIMITS.headerValueLength} printable ASCII characters`,
      );
    }
    if (value !== MASK) return { name, sealed_value: seal(value) };
    const kept = stored.find((header) => header.name.toLowerCase() === folded);
    if (!kept) throw refuse('invalid_header_value', 'has no stored value to keep');
    return { name, sealed_value: kept.sealed_value };
  });
}

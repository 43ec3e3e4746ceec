import { isIP } from 'node:net';
import type { UrlRefusal } from './failures.js';
import { targetOf, type Target } from './target.js';

const MAX_URL_LENGTH = 2048;
const MAX_NAME_LENGTH = 253;

// The URL parser would drop or rewrite these, and the user would see another URL than the one that is called.
const STRAY_CHARACTER = /[\s\\\p{Cc}\p{Cf}\p{Cs}]/u;
const SCHEME_AND_AUTHORITY = /^([a-z][a-z\d+.-]*):\/\/([^/?#]+)/i;
const LABEL = /^[a-z\d_-]{1,63}$/;

/** Endings that are reserved for local use, or used that way and never delegated in the public DNS. */
const INTERNAL_ENDING = /\.(localhost|localdomain|local|internal|intranet|private|lan|home|corp|arpa)$/;

/** Applies every rule that the text of a customer's URL decides. Its addresses are judged afterwards. */
export function parseTargetUrl(text: string): Target | UrlRefusal {
  if (text.length > MAX_URL_LENGTH) return 'url_too_long';
  if (STRAY_CHARACTER.test(text)) return 'url_stray_character';

  const [, scheme, authority] = SCHEME_AND_AUTHORITY.exec(text) ?? [];
  if (!scheme || !authority) return 'url_invalid';
  if (scheme.toLowerCase() !== 'https') return 'url_not_https';
  if (authority.includes('@')) return 'url_has_credentials';

  const url = URL.parse(text);
  if (!url || url.port === '0') return 'url_invalid';
  const target = targetOf(url);
  return isIP(target.host) ? target : (refusalOfName(target.host) ?? target);
}

function refusalOfName(name: string): UrlRefusal | undefined {
  const labels = name.split('.');
  if (name.length > MAX_NAME_LENGTH || !labels.every((label) => LABEL.test(label))) return 'url_invalid';
  return labels.length === 1 || INTERNAL_ENDING.test(name) ? 'url_internal_name' : undefined;
}

import type { IncomingMessage } from 'node:http';
import { TextDecoder } from 'node:util';
import { parse } from 'content-type';
import rawBody from 'raw-body';
import { visitPunctuation } from '../basics/json-punctuation.js';
import { LIMITS } from '../basics/limits.js';
import { invalidField, Refusal } from '../basics/refusal.js';

const UTF8 = new TextDecoder('utf-8', { fatal: true });

const unsupported = (why: string) => new Refusal(415, 'unsupported_media_type', why);

function decoderFor({ headers }: IncomingMessage): TextDecoder {
  if ((headers['content-encoding'] ?? 'identity').toLowerCase() !== 'identity') {
    throw unsupported('Content-Encoding is not supported. Send the body uncompressed.');
  }
  const { type, parameters } = parse(headers['content-type'] ?? '');
  if (!/^application\/([\w.-]+\+)?json$/.test(type)) throw unsupported('Content-Type must be application/json.');
  try {
    return parameters.charset ? new TextDecoder(parameters.charset, { fatal: true }) : UTF8;
  } catch {
    throw unsupported('The charset in Content-Type is not known. Use utf-8.');
  }
}

/** Far above what any route takes, so that a batch still refuses an event that is merely too deep on its own. */
const HOPELESS_DEPTH = 1000;

/** Parsing megabytes of opening brackets would take seconds and a gigabyte. */
function refuseHopelessNesting(json: string): void {
  visitPunctuation(json, (_mark, _at, depth) => {
    if (depth > HOPELESS_DEPTH)
      throw invalidField('body', 'nested_too_deeply', `nests deeper than ${LIMITS.nestingDepth} levels.`);
  });
}

/** A request's JSON, and the text that it was read from. */
export async function readJson(request: IncomingMessage, limit: number): Promise<{ text: string; value: unknown }> {
  const decoder = decoderFor(request);
  const bytes = await rawBody(request, { limit, length: request.headers['content-length'] }).catch((error: unknown) => {
    throw (error as rawBody.RawBodyError).status === 413
      ? new Refusal(413, 'payload_too_large', `The body is larger than ${limit} bytes.`, { limit })
      : new Refusal(400, 'incomplete_body', 'The body broke off.');
  });
  let text;
  try {
    text = decoder.decode(bytes);
  } catch {
    throw new Refusal(400, 'invalid_encoding', `The body is not valid ${decoder.encoding.toUpperCase()}.`);
  }
  if (text.length > LIMITS.bodyBytes) refuseHopelessNesting(text);
  try {
    return { text, value: JSON.parse(text) };
  } catch (error) {
    throw new Refusal(400, 'invalid_json', `The body is not valid JSON: ${(error as Error).message}`);
  }
}

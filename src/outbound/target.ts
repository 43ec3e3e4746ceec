import { unescape } from 'node:querystring';

/** A URL taken apart once, so that a delivery parses nothing. */
export interface Target {
  origin: string;
  secure: boolean;
  /** A name without its final dot, or an IP address without brackets. */
  host: string;
  port: number;
  path: string;
  /** The URL's credentials as a header value. Only the operator's URLs have any. */
  authorization: string | undefined;
}

export function targetOf(url: URL): Target {
  const secure = url.protocol === 'https:';
  const credentials = Buffer.from(unescape(`${url.username}:${url.password}`));
  return {
    origin: url.origin,
    secure,
    host: url.hostname.replace(/^\[|[\].]$/g, ''),
    port: Number(url.port || (secure ? 443 : 80)),
    path: url.pathname + url.search,
    authorization: url.username || url.password ? `Basic ${credentials.toString('base64')}` : undefined,
  };
}

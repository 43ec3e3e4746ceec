import { createRequire } from 'node:module';

interface Headers {
  set(name: string, value: string): void;
}

interface Filter {
  sendMetadata: (this: Filter, headers: Promise<Headers>) => Promise<Headers>;
}

// Resolved from the client, so that it is the copy of grpc-js that the client uses.
const requireAsClient = createRequire(createRequire(import.meta.url).resolve('@eventstore/db-client'));
const { prototype } = (
  requireAsClient('@grpc/grpc-js/build/src/compression-filter.js') as { CompressionFilter: { prototype: Filter } }
).CompressionFilter;
const { sendMetadata } = prototype;

/**
 * grpc-js always offers gzip, and servers from 25.1 on then compress each event by itself, which makes reading several
 * times slower. Neither side has a setting for it, so the offer is withdrawn after grpc-js has made it.
 */
export function askForPlainReplies(): void {
  prototype.sendMetadata = async function (pending) {
    const headers = await sendMetadata.call(this, pending);
    headers.set('grpc-accept-encoding', 'identity');
    return headers;
  };
}

import { X509Certificate } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { OperatorError } from '../basics/operator-error.js';
import { loadCatalog } from '../catalog/catalog-file.js';
import { type Arrival, LOCAL_NETWORK, localCertificate, startLocalReceiver } from '../local/local-receiver.js';
import { loadSettings } from '../settings/environment.js';
import { signatureFault } from '../signing/signature.js';

const FAULTS = { malformed: 'missing or malformed', expired: 'older than 5 minutes', mismatch: 'from another secret' };

/** The certificate is kept, so that `serve` need not be restarted along with the receiver. */
async function keptCertificate(directory: string) {
  const files = { ca: join(directory, 'ca.pem'), cert: join(directory, 'cert.pem'), key: join(directory, 'key.pem') };
  const usable =
    Object.values(files).every((file) => existsSync(file)) &&
    Date.parse(new X509Certificate(readFileSync(files.cert)).validTo) > Date.now();
  if (!usable) {
    const made = await localCertificate();
    mkdirSync(directory, { recursive: true, mode: 0o700 });
    for (const part of ['ca', 'cert', 'key'] as const) writeFileSync(files[part], made[part], { mode: 0o600 });
  }
  return { caFile: files.ca, cert: readFileSync(files.cert, 'utf8'), key: readFileSync(files.key, 'utf8') };
}

/** A payload is other people's text, and must not steer the terminal. */
const printable = (text: string) =>
  text.replace(/(?![\n\t]|\r\n)\p{Cc}/gu, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`);

const quoted = (text: string) => (/^[\w/.-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`);

const NOT_A_SECRET = 'A signing secret has 32 hex characters.';

const secretIn = (text: string) => /^[0-9a-f]{32}$/.exec(text.trim().toLowerCase())?.[0];

export interface ListenOptions {
  port: number;
  status: number;
  secret?: string;
}

export async function listen(options: ListenOptions): Promise<void> {
  const settings = loadSettings();
  let secret = secretIn(options.secret ?? '');
  if (options.secret && !secret) throw new OperatorError(NOT_A_SECRET);

  const receive = (arrival: Arrival): [number, string] => {
    const fault = secret === undefined ? undefined : signatureFault(secret, arrival, Date.now());
    const verdict = secret === undefined ? 'not checked, no secret yet' : fault ? `INVALID, ${FAULTS[fault]}` : 'valid';
    const status = fault ? 401 : options.status;
    const heading = `${arrival.event} ${arrival.deliveryId}: signature ${verdict}, answered ${status}`;
    console.log(printable(`\n${heading}\n${arrival.body.toString()}`));
    return [status, `signature ${verdict}`];
  };
  const certificate = await keptCertificate(join(settings.DATA_DIR, 'listen'));
  const { brand } = loadCatalog(settings.CATALOG_FILE);
  const url = await startLocalReceiver(certificate, { port: options.port, brand }, receive);

  console.log(`Listening at ${url}/

"serve" sends only to public addresses with public certificates. To let it reach this one, start it with:
  ALLOWED_PRIVATE_NETWORKS=${LOCAL_NETWORK} NODE_EXTRA_CA_CERTS=${quoted(certificate.caFile)}

Then create a webhook for that URL${secret ? '' : ', and paste its signing secret here to have signatures checked'}.`);

  // A job in the background that reads its terminal is stopped, so a secret given at the start is the last.
  if (secret) return;
  for await (const line of createInterface({ input: process.stdin })) {
    secret = secretIn(line) ?? secret;
    console.log(secretIn(line) ? 'Signatures are checked with this secret from now on.' : NOT_A_SECRET);
  }
}

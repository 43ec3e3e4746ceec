import { createPrivateKey, KeyObject, webcrypto } from 'node:crypto';
import { isIP } from 'node:net';
import * as x509 from '@peculiar/x509';
import ipaddr from 'ipaddr.js';

/** A certificate and its private key, both PEM. */
export interface Certificate {
  cert: string;
  key: string;
}

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const DAY_MS = 86_400_000;
const NAME_CONSTRAINTS = '2.5.29.30';

/**
 * A certificate authority for local receivers. With `onlyFor` it can vouch for those IP addresses and names (and
 * their subdomains) alone, so that a service that trusts it cannot be fooled about any other host.
 */
export async function createAuthority({ onlyFor }: { onlyFor?: readonly string[] } = {}): Promise<Certificate> {
  const keys = await generateKeys();
  const certificate = await x509.X509CertificateGenerator.createSelfSigned({
    // OpenSSL finds an issuer by name, so two authorities must not share one.
    name: `CN=LinkHarbor local authority ${webcrypto.randomUUID()}`,
    keys,
    signingAlgorithm: ALGORITHM,
    ...validUntil(new Date(Date.now() + 3650 * DAY_MS)),
    extensions: [
      new x509.BasicConstraintsExtension(true, undefined, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
      await x509.SubjectKeyIdentifierExtension.create(keys.publicKey),
      ...(onlyFor ? [nameConstraints(onlyFor)] : []),
    ],
  });
  return toPem(certificate, keys);
}

/** A server certificate for DNS names and IP addresses, good for a year unless `notAfter` says otherwise. */
export async function issueCertificate(
  authority: Certificate,
  { names, notAfter = new Date(Date.now() + 365 * DAY_MS) }: { names: readonly string[]; notAfter?: Date },
): Promise<Certificate> {
  const issuer = new x509.X509Certificate(authority.cert);
  const issuerKey = createPrivateKey(authority.key).export({ type: 'pkcs8', format: 'der' });
  const keys = await generateKeys();
  const certificate = await x509.X509CertificateGenerator.create({
    subject: 'CN=LinkHarbor local receiver',
    issuer: issuer.subjectName,
    publicKey: keys.publicKey,
    signingKey: await webcrypto.subtle.importKey('pkcs8', issuerKey, ALGORITHM, false, ['sign']),
    signingAlgorithm: ALGORITHM,
    ...validUntil(notAfter),
    extensions: [
      new x509.SubjectAlternativeNameExtension(names.map((value) => ({ type: isIP(value) ? 'ip' : 'dns', value }))),
      new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
      await x509.AuthorityKeyIdentifierExtension.create(issuer.publicKey),
    ],
  });
  return toPem(certificate, keys);
}

const generateKeys = () => webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);

/** Starts a day early, for clocks that differ. */
const validUntil = (notAfter: Date) => ({
  notBefore: new Date(Math.min(Date.now(), notAfter.getTime()) - DAY_MS),
  notAfter,
});

const toPem = (certificate: x509.X509Certificate, keys: webcrypto.CryptoKeyPair): Certificate => ({
  cert: `${certificate.toString('pem')}\n`,
  key: KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' }).toString(),
});

/** The library has no class for this extension (RFC 5280, 4.2.1.10). */
function nameConstraints(names: readonly string[]): x509.Extension {
  // A kind of name that the list does not mention would be unconstrained, so each kind gets one that is no host.
  const subtrees = [...names, 'invalid', '0.0.0.0'].map((name) => {
    if (!isIP(name)) return der(0x30, der(0x82, [...Buffer.from(name)]));
    const bytes = ipaddr.parse(name).toByteArray();
    return der(0x30, der(0x87, [...bytes, ...bytes.map(() => 0xff)]));
  });
  return new x509.Extension(NAME_CONSTRAINTS, true, new Uint8Array(der(0x30, der(0xa0, subtrees.flat()))));
}

function der(tag: number, content: number[]): number[] {
  const { length } = content;
  const size = length < 0x80 ? [length] : length < 0x100 ? [0x81, length] : [0x82, length >> 8, length & 0xff];
  return [tag, ...size, ...content];
}

import { createPrivateKey, createPublicKey, webcrypto } from 'node:crypto';
import * as x509 from '@peculiar/x509';
import { createAuthority, type Certificate } from '../../src/local/certificates.js';
import { authority } from '../support/receiver.js';

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };

/** A certificate for a new key, signed by the issuer or else by itself. */
async function certify(fields: object, issuer?: Certificate): Promise<Certificate> {
  const { key } = await createAuthority();
  const signingKey = createPrivateKey(issuer?.key ?? key).export({ type: 'pkcs8', format: 'der' });
  const certificate = await x509.X509CertificateGenerator.create({
    subject: 'CN=Test',
    issuer: issuer ? new x509.X509Certificate(issuer.cert).subjectName : 'CN=Test',
    publicKey: createPublicKey(key).export({ type: 'spki', format: 'der' }),
    signingKey: await webcrypto.subtle.importKey('pkcs8', signingKey, ALGORITHM, false, ['sign']),
    signingAlgorithm: ALGORITHM,
    ...fields,
  });
  return { cert: certificate.toString('pem'), key };
}

/** An authority that the test authority vouches for. */
export const intermediate = async (dates = {}) =>
  certify({ extensions: [new x509.BasicConstraintsExtension(true)], ...dates }, await authority());

export const selfSigned = () =>
  certify({ extensions: [new x509.SubjectAlternativeNameExtension([{ type: 'ip', value: '127.0.0.1' }])] });

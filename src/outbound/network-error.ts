import type { NetworkFailure } from './failures.js';

/** Thrown where the place of an error says more about its cause than its code does. */
export class NetworkError extends Error {
  constructor(readonly failure: NetworkFailure) {
    super(failure);
  }
}

const CODES: Partial<Record<NetworkFailure, string[]>> = {
  connection_refused: ['ECONNREFUSED'],
  connection_reset: ['ECONNRESET', 'ECONNABORTED', 'EPIPE', 'UND_ERR_SOCKET'],
  unreachable: ['EHOSTUNREACH', 'EHOSTDOWN', 'ENETUNREACH', 'ENETDOWN', 'EADDRNOTAVAIL', 'EAFNOSUPPORT', 'ETIMEDOUT'],
  tls_expired: ['CERT_HAS_EXPIRED'],
  tls_not_yet_valid: ['CERT_NOT_YET_VALID'],
  tls_wrong_name: ['ERR_TLS_CERT_ALTNAME_INVALID', 'HOSTNAME_MISMATCH'],
  tls_self_signed: ['DEPTH_ZERO_SELF_SIGNED_CERT'],
  tls_incomplete_chain: [
    'UNABLE_TO_VERIFY_LEAF_SIGNATURE',
    'UNABLE_TO_GET_ISSUER_CERT',
    'UNABLE_TO_GET_ISSUER_CERT_LOCALLY',
  ],
  tls_untrusted: [
    'SELF_SIGNED_CERT_IN_CHAIN',
    'CERT_UNTRUSTED',
    'CERT_REJECTED',
    'CERT_REVOKED',
    'CERT_SIGNATURE_FAILURE',
    'CERT_CHAIN_TOO_LONG',
    'INVALID_CA',
    'INVALID_PURPOSE',
    'PATH_LENGTH_EXCEEDED',
    // Node's code for every other reason that OpenSSL has to reject a certificate.
    'UNSPECIFIED',
  ],
  tls_client_certificate: ['ERR_SSL_TLSV13_ALERT_CERTIFICATE_REQUIRED'],
  headers_too_large: ['UND_ERR_HEADERS_OVERFLOW'],
  invalid_request: ['UND_ERR_INVALID_ARG', 'UND_ERR_NOT_SUPPORTED', 'UND_ERR_REQ_CONTENT_LENGTH_MISMATCH'],
  sender_error: ['EMFILE', 'ENFILE', 'ENOBUFS', 'ENOMEM'],
};

const FAILURE_BY_CODE = new Map(
  Object.entries(CODES).flatMap(([failure, codes]) => codes.map((code) => [code, failure as NetworkFailure])),
);

export const codeOf = (error: unknown): string => (error as NodeJS.ErrnoException).code ?? '';

export function failureOf(error: unknown, otherwise: NetworkFailure): NetworkFailure {
  return error instanceof NetworkError ? error.failure : (FAILURE_BY_CODE.get(codeOf(error)) ?? otherwise);
}

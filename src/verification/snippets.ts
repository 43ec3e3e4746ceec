import { headerNames, TOLERANCE_SECONDS } from '../signing/signature.js';

export const LANGUAGES = ['node', 'php', 'python', 'shell'] as const;

type Names = ReturnType<typeof headerNames>;

const node = (names: Names) => `import { createHmac, timingSafeEqual } from 'node:crypto';

// body: the request's bytes, before any JSON parser. headers: request.headers.
export function isGenuine(secret, headers, body) {
  const timestamp = headers['${names.timestamp.toLowerCase()}'];
  const deliveryId = headers['${names.delivery_id.toLowerCase()}'];
  const given = Buffer.from(headers['${names.signature.toLowerCase()}'] ?? '');
  const fresh = Math.abs(Date.now() / 1000 - Number(timestamp)) <= ${TOLERANCE_SECONDS};
  if (!secret || !fresh) return false;

  const hmac = createHmac('sha256', secret).update(\`\${timestamp}.\${deliveryId}.\`).update(body);
  const wanted = Buffer.from(\`sha256=\${hmac.digest('hex')}\`);
  return given.length === wanted.length && timingSafeEqual(given, wanted);
}
`;

const serverKey = (header: string) => `HTTP_${header.toUpperCase().replaceAll('-', '_')}`;

const php = (names: Names) => `<?php
// Call it as is_genuine($secret, $_SERVER, file_get_contents('php://input')).
function is_genuine(string $secret, array $server, string $body): bool
{
    $timestamp = $server['${serverKey(names.timestamp)}'] ?? '';
    $deliveryId = $server['${serverKey(names.delivery_id)}'] ?? '';
    $given = $server['${serverKey(names.signature)}'] ?? '';
    $fresh = preg_match('/^\\d{1,15}$/', $timestamp) && abs(time() - (int) $timestamp) <= ${TOLERANCE_SECONDS};
    if ($secret === '' || !$fresh) {
        return false;
    }

    $wanted = 'sha256=' . hash_hmac('sha256', "{$timestamp}.{$deliveryId}.{$body}", $secret);
    return hash_equals($wanted, $given);
}
`;

const python = (names: Names) => `import hmac
import re
import time


# body: the request's bytes (Flask: request.get_data(), Django: request.body).
def is_genuine(secret: str, headers, body: bytes) -> bool:
    timestamp = headers.get("${names.timestamp}", "")
    delivery_id = headers.get("${names.delivery_id}", "")
    given = headers.get("${names.signature}", "")
    fresh = re.fullmatch("[0-9]{1,15}", timestamp) and abs(time.time() - int(timestamp)) <= ${TOLERANCE_SECONDS}
    if not secret or not fresh:
        return False

    message = f"{timestamp}.{delivery_id}.".encode() + body
    wanted = "sha256=" + hmac.new(secret.encode(), message, "sha256").hexdigest()
    return hmac.compare_digest(wanted.encode(), given.encode())
`;

const shell = (names: Names) => `#!/bin/sh
# Checks a saved delivery, and exits with 0 if it is genuine. For use by hand:
# other users of this machine can see the secret among openssl's arguments.
#   WEBHOOK_SECRET=... sh verify.sh TIMESTAMP DELIVERY_ID SIGNATURE < body.json
timestamp=$1   # ${names.timestamp}
delivery_id=$2 # ${names.delivery_id}
given=$3       # ${names.signature}

case $timestamp in '' | 0* | *[!0-9]*) exit 1 ;; esac
age=$(($(date +%s) - timestamp))
[ "\${age#-}" -le ${TOLERANCE_SECONDS} ] || exit 1

digest=$({ printf '%s.%s.' "$timestamp" "$delivery_id"; cat; } |
  openssl dgst -sha256 -hmac "\${WEBHOOK_SECRET:?}" -r) || exit 1
[ "$given" = "sha256=\${digest%% *}" ]
`;

/** Code that checks a delivery with nothing but the language's standard library. */
export function snippetsFor(brand: string): Record<(typeof LANGUAGES)[number], string> {
  const names = headerNames(brand);
  return { node: node(names), php: php(names), python: python(names), shell: shell(names) };
}

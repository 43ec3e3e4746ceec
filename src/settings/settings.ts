import { isIP } from 'node:net';
import { resolve } from 'node:path';
import ipaddr from 'ipaddr.js';
import { z } from 'zod';
import { OperatorError } from '../basics/operator-error.js';

const whole = (min: number, max: number) => {
  const error = `must be a whole number from ${min} to ${max}`;
  return z.coerce.number({ error }).int({ error }).min(min, { error }).max(max, { error });
};

const listOf = (item: z.ZodType<string, string>) =>
  z
    .string()
    .transform((text) => text.split(',').flatMap((part) => part.trim() || []))
    .pipe(z.array(item).min(1, 'must list at least one value'));

const urlWith = (protocol: RegExp, error: string) =>
  z.string().refine((text) => URL.canParse(text) && protocol.test(new URL(text).protocol), { error, abort: true });

const httpUrl = urlWith(/^https?:$/, 'must be an http:// or https:// URL');

function isDnsServer(text: string): boolean {
  const [, v6, v4, port] = /^(?:\[(.+)\]|([\d.]+)):(\d{1,5})$/.exec(text) ?? [];
  return port === undefined ? isIP(text) > 0 : isIP(v6 ?? v4 ?? '') > 0 && Number(port) > 0 && Number(port) < 65536;
}

const isCidr = (text: string) => ipaddr.isValidCIDR(text) && isIP(text.replace(/\/\d+$/, '')) > 0;

const MAKE_ONE = 'Make one with: openssl rand -hex 32';

const fields = z.object({
  HOST: z.string().default('127.0.0.1'),
  PORT: whole(0, 65535).default(3000),
  PUBLIC_URL: httpUrl
    .transform((text) => new URL(text))
    .refine((url) => url.href === url.origin + url.pathname, 'must hold no credentials, query or fragment')
    .refine((url) => /^[\w/.~%-]*$/.test(url.pathname), 'may hold only letters, digits and . _ ~ - in its path')
    .transform((url) => url.href.replace(/\/+$/, ''))
    .optional(),
  DATA_DIR: z
    .string()
    .default('./data')
    .transform((path) => resolve(path)),
  EVENTSTORE_URL: z
    .string()
    .regex(/^(esdb|kurrentdb|kurrent)(\+discover)?:\/\/./, 'must look like esdb://host:2113?tls=false')
    .optional(),
  EVENTSTORE_PREFIX: z
    .string()
    .regex(/^\w{1,60}$/, 'must be up to 60 letters, digits and underscores')
    .default('linkharbor'),
  MONGODB_URL: z
    .string()
    .regex(/^mongodb(\+srv)?:\/\/./, 'must look like mongodb://host:27017/linkharbor')
    .optional(),
  MASTER_KEY: listOf(z.string().regex(/^[0-9a-f]{64}$/i, `must be 64 hex characters. ${MAKE_ONE}`)).optional(),
  ADMIN_TOKEN: listOf(
    z.string().regex(/^[!-~]{32,}$/, `must be 32 or more ASCII characters, without spaces. ${MAKE_ONE}`),
  ).optional(),
  ALLOWED_PRIVATE_NETWORKS: listOf(z.string().refine(isCidr, 'must list CIDRs, such as 10.1.0.0/16')).default([]),
  DNS_SERVERS: listOf(z.string().refine(isDnsServer, 'must list address:port pairs')).default([]),
  OUTBOUND_PROXY: httpUrl.optional(),
  CATALOG_FILE: z.string().optional(),
  LOG_LEVEL: z
    .string()
    .toLowerCase()
    .pipe(z.enum(['debug', 'info', 'warn', 'error'], 'must be debug, info, warn or error'))
    .default('info'),
  SENDING: z.stringbool('must be on or off').default(true),
  MAX_PAYLOAD_BYTES: whole(1024, 768 * 1024).default(512 * 1024),
  MAX_BACKLOG: whole(2, 100_000_000).default(1_000_000),
  MAX_SENDERS: whole(1, 1_000_000).default(4096),
  WEBHOOK_CONCURRENCY: whole(1, 1024).default(32),
  MANUAL_SENDS_PER_MINUTE: whole(1, 1_000_000).default(120),
  CONNECT_TIMEOUT_MS: whole(50, 60_000).default(5000),
  RESPONSE_TIMEOUT_MS: whole(50, 60_000).default(10_000),
  TURN_TIMEOUT_MS: whole(50, 3_600_000).default(25_000),
  RETENTION_DAYS: whole(1, 36_500).optional(),
  ALERT_URL: httpUrl
    .refine((text) => !new URL(text).username && !new URL(text).password, 'must hold no credentials')
    .optional(),
  ALERT_SECRET: z.string().min(32, `must be 32 characters or more. ${MAKE_ONE}`).optional(),
  ALERT_AFTER_FAILURES: whole(1, 1000).default(5),
});

const isLoopback = (host: string) =>
  host.toLowerCase() === 'localhost' || (isIP(host) > 0 && ipaddr.process(host).range() === 'loopback');

const schema = fields.superRefine((settings, context) => {
  const need = (name: keyof typeof settings, when: unknown, message: string) => {
    if (when && settings[name] === undefined) context.addIssue({ code: 'custom', path: [name], message });
  };
  need('PUBLIC_URL', !isLoopback(settings.HOST), 'is required when HOST is not a loopback address');
  need('MASTER_KEY', settings.EVENTSTORE_URL, `is required with EVENTSTORE_URL. ${MAKE_ONE}`);
  need('ADMIN_TOKEN', settings.EVENTSTORE_URL, `is required with EVENTSTORE_URL. ${MAKE_ONE}`);
  need('ALERT_SECRET', settings.ALERT_URL, `is required with ALERT_URL. ${MAKE_ONE}`);
});

export type Environment = Record<string, string | undefined>;

/** What the environment says, before the credentials are generated and the port is known. */
export type GivenSettings = z.output<typeof schema>;

export type Settings = GivenSettings & { PUBLIC_URL: string; MASTER_KEY: string[]; ADMIN_TOKEN: string[] };

/** The injection token of `Settings`. */
export const SETTINGS = Symbol('settings');

export const SETTING_NAMES = fields.keyof().options;

/** Messages name the setting and never its value, which may be a secret. */
export function parseSettings(environment: Environment): GivenSettings {
  const result = schema.safeParse(
    Object.fromEntries(SETTING_NAMES.map((name) => [name, environment[name]?.trim() || undefined])),
  );
  if (result.success) return result.data;
  const lines = result.error.issues.map(({ path, message }) => `${String(path[0])} ${message}`);
  throw new OperatorError([...new Set(lines)].join('\n'));
}

/** Where a listener on this host and port is reached from the same machine. */
export function localUrl(host: string, port: number): string {
  const address = host === '0.0.0.0' || host === '::' ? '127.0.0.1' : host;
  return `http://${isIP(address) === 6 ? `[${address}]` : address}:${port}`;
}

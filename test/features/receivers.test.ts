import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DEFAULT_CATALOG } from '../../src/catalog/default-catalog.js';
import { verify } from '../../src/receivers/verify.js';
import { sign } from '../../src/signing/signature.js';
import type { Env } from '../support/service.js';
import { ownService } from '../support/stacks.js';
import { ownDirectory, ROOT, testWith, webhookOn } from './support.js';

interface Request {
  secret: string;
  headers: Record<string, string>;
  body: Buffer;
}

async function realDelivery(env: Env = {}) {
  const { workspace, user, webhook, receiver } = await webhookOn(await ownService('embedded', env));
  await workspace.deliver('{"name": "é 日本 😀 %s \\n $HOME",\r\n "n": 9007199254740993}');
  const { body: kit } = await user.get(`${webhook.path}/verification-kit`).expect(200);
  const [{ headers, body }] = receiver.requests;
  return { kit, genuine: { secret: webhook.secret, headers, body } as Request };
}

/** Requests that a check must refuse, by what is wrong with them. */
function forgeries(genuine: Request, brand: string): Record<string, Request> {
  const [id, timestamp, signature] = ['delivery-id', 'timestamp', 'signature'].map((name) => `x-${brand}-${name}`);
  const withHeaders = (changes: object) => ({ ...genuine, headers: { ...genuine.headers, ...changes } });
  const signed = (at: number, secret = genuine.secret) => {
    const time = String(Number(genuine.headers[timestamp]) + at);
    return {
      ...withHeaders({ [timestamp]: time, [signature]: sign(secret, time, genuine.headers[id], genuine.body) }),
      secret,
    };
  };
  return {
    body: { ...genuine, body: Buffer.concat([genuine.body, Buffer.from('\n')]) },
    secret: { ...genuine, secret: 'f'.repeat(32) },
    id: withHeaders({ [id]: 'another' }),
    signature: withHeaders({ [signature]: 'sha256=é' }),
    timestamp: withHeaders({ [timestamp]: 'now' }),
    unsigned: { ...genuine, headers: {} },
    old: signed(-400),
    early: signed(600),
    emptySecret: signed(0, ''),
  };
}

const HEADERS = ['timestamp', 'delivery-id', 'signature'];

/** How each language's snippet is saved and called. The body comes on standard input, and 0 or 1 is the verdict. */
const CALLS: Record<string, { program: string; file: string; args: (request: Request) => string[] }> = {
  node: {
    program: 'node',
    file: 'snippet.mjs',
    args: ({ headers }) => [
      '--input-type=module',
      '-e',
      `import { isGenuine } from './snippet.mjs'; import fs from 'node:fs';
      console.log(isGenuine(process.env.WEBHOOK_SECRET, JSON.parse(process.argv[1]), fs.readFileSync(0)));`,
      JSON.stringify(headers),
    ],
  },
  php: {
    program: 'php',
    file: 'snippet.php',
    args: ({ headers }) => [
      '-r',
      `require 'snippet.php';
      foreach (json_decode($argv[1]) as $name => $value) $_SERVER['HTTP_' . strtoupper(strtr($name, '-', '_'))] = $value;
      echo json_encode(is_genuine((string) getenv('WEBHOOK_SECRET'), $_SERVER, file_get_contents('php://stdin')));`,
      JSON.stringify(headers),
    ],
  },
  python: {
    program: 'python3',
    file: 'snippet.py',
    args: ({ headers }) => [
      '-c',
      [
        'import json, os, sys, snippet, wsgiref.headers',
        'headers = wsgiref.headers.Headers(list(json.loads(sys.argv[1]).items()))',
        'print(json.dumps(snippet.is_genuine(os.environ["WEBHOOK_SECRET"], headers, sys.stdin.buffer.read())))',
      ].join('\n'),
      JSON.stringify(headers),
    ],
  },
  shell: {
    program: 'sh',
    file: 'snippet.sh',
    args: ({ headers }) => [
      '-c',
      'sh snippet.sh "$@" && echo true || echo false',
      'sh',
      ...HEADERS.map((name) => headers[`x-acme-co-${name}`] ?? ''),
    ],
  },
};

describe("the Verification Kit's snippets", () => {
  for (const [language, { program, file, args }] of Object.entries(CALLS)) {
    testWith(language === 'shell' ? 'openssl' : program)(
      `${language} accepts a real delivery under the catalog's brand, and no forgery`,
      async () => {
        const cwd = ownDirectory();
        writeFileSync(join(cwd, 'catalog.json'), JSON.stringify({ ...DEFAULT_CATALOG, brand: 'Acme-Co' }));
        const { kit, genuine } = await realDelivery({ CATALOG_FILE: join(cwd, 'catalog.json') });
        writeFileSync(join(cwd, file), kit.snippets[language]);
        const verdict = (request: Request) => {
          const env = { ...process.env, WEBHOOK_SECRET: request.secret };
          // A script may refuse a request before it has read the body, which breaks the pipe and is no fault.
          const { status, stdout } = spawnSync(program, args(request), { cwd, env, input: request.body });
          expect(status).toBe(0);
          return stdout.toString().trim();
        };

        expect(verdict(genuine)).toBe('true');
        for (const [flaw, forged] of Object.entries(forgeries(genuine, 'acme-co')))
          expect([flaw, verdict(forged)]).toEqual([flaw, 'false']);
      },
    );
  }
});

describe('verify', () => {
  test('gives a real delivery however its headers and body are held, and says what is wrong with a forgery', async () => {
    const { genuine } = await realDelivery();
    const shouted = Object.fromEntries(
      Object.entries(genuine.headers).map(([name, value]) => [name.toUpperCase(), value]),
    );
    for (const variant of [
      {},
      { headers: new Headers(genuine.headers), body: new Uint8Array(genuine.body).buffer },
      { headers: shouted, body: genuine.body.toString(), secret: `${genuine.secret}\n` },
    ]) {
      expect(verify({ ...genuine, ...variant })).toEqual(JSON.parse(genuine.body.toString()));
    }

    const { emptySecret, ...forged } = forgeries(genuine, 'linkharbor');
    const codes = { body: 'mismatch', secret: 'mismatch', id: 'mismatch', old: 'expired', early: 'expired' } as any;
    for (const [flaw, request] of Object.entries(forged)) {
      expect(() => verify(request)).toThrow(
        expect.objectContaining({ name: 'VerificationError', code: codes[flaw] ?? 'malformed' }),
      );
    }
    expect(() => verify(emptySecret)).toThrow('signing secret');
    expect(() => verify({ ...genuine, body: JSON.parse(genuine.body.toString()) })).toThrow('raw body');
  });

  /** A project with a copy of the package that holds only these of its files, and none of its dependencies. */
  function projectWith(...files: string[]) {
    const project = ownDirectory();
    for (const file of ['package.json', ...files])
      cpSync(join(ROOT, file), join(project, 'node_modules/linkharbor-webhooks', file));
    return project;
  }

  test('loads by the name of the package, without the server or any dependency', async () => {
    const { genuine } = await realDelivery();
    const cwd = projectWith('dist/src/receivers/verify.js', 'dist/src/signing/signature.js');
    const script = `import { verify } from 'linkharbor-webhooks/verify'; console.log(verify(JSON.parse(process.argv[1])).event);`;
    const request = JSON.stringify({ ...genuine, body: genuine.body.toString() });
    expect(execFileSync('node', ['--input-type=module', '-e', script, request], { cwd }).toString()).toBe(
      'page.published\n',
    );
  });

  test('comes with types, as does the API', () => {
    const cwd = projectWith('dist/src/receivers/verify.d.ts', 'dist/src/signing/signature.d.ts', 'dist/api.d.ts');
    mkdirSync(join(cwd, 'node_modules/@types'));
    symlinkSync(join(ROOT, 'node_modules/@types/node'), join(cwd, 'node_modules/@types/node'));
    writeFileSync(
      join(cwd, 'use.mts'),
      `
      import type { IncomingMessage } from 'node:http';
      import type { components } from 'linkharbor-webhooks/api';
      import { verify } from 'linkharbor-webhooks/verify';
      declare const request: IncomingMessage;
      export const id: number = verify<{ id: number }>({ secret: '', headers: request.headers, body: Buffer.from('') }).data.id;
      verify({ secret: '', headers: new Headers(), body: new ArrayBuffer(0) });
      // @ts-expect-error A count is no text.
      export const accepted: components['schemas']['Accepted'] = { id: null, deliveries: 'none' };`,
    );
    const flags = '--noEmit --strict --skipLibCheck --module nodenext --lib es2023 --types node use.mts'.split(' ');
    const { status, stdout } = spawnSync('node', [join(ROOT, 'node_modules/typescript/bin/tsc'), ...flags], {
      cwd,
      encoding: 'utf8',
    });
    expect({ status, stdout }).toEqual({ status: 0, stdout: '' });
  });
});

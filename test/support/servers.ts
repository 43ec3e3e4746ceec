import { type ChildProcess, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, existsSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import * as http from 'node:http';
import * as https from 'node:https';
import { type AddressInfo, connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { basename, delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

export interface Server {
  url: string;
  port: number;
  /** Holds the server's data. */
  directory: string;
  readonly pid: number;
  /** Waits for the exit, unless the signal only stops or continues the process. */
  kill(signal?: NodeJS.Signals): Promise<void>;
  /** Kills the server if it still runs, and starts it on the same port with the same data. */
  restart(): Promise<void>;
  /** Ends the server and removes its data. */
  stop(): Promise<void>;
}

export interface EventStoreOptions {
  port?: number;
  /** Turns on TLS and the server's own users (admin:changeit). `caDirectory` holds `caFile` and nothing else. */
  tls?: { certificateFile: string; keyFile: string; caDirectory: string; caFile: string };
  /** More arguments, such as those of a cluster. */
  args?: string[];
}

function find(variable: string, names: string[]): string | undefined {
  const directories = (process.env.PATH ?? '').split(delimiter);
  const candidates = names.flatMap((name) => directories.map((directory) => join(directory, name)));
  return process.env[variable] || candidates.find((path) => existsSync(path));
}

export const findEventStore = () => find('EVENTSTORE_BIN', ['kurrentdb', 'eventstored']);
export const findMongo = () => find('MONGOD_BIN', ['mongod']);

export const freshPrefix = () => `test_${randomBytes(6).toString('hex')}`;

/** The same server with a database of its own. The user still signs in where the first URL says. */
export function freshMongoUrl(base: string): string {
  const [, server, database, query] = /^(\w[\w+]*:\/\/[^/?]+)\/?([^?]*)\??(.*)$/.exec(base)!;
  const options = new URLSearchParams(query);
  if (database && server.includes('@') && !options.has('authSource')) options.set('authSource', database);
  return `${server}/${freshPrefix()}${options.size > 0 ? `?${options}` : ''}`;
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

export async function startEventStore({ tls, args = [], ...options }: EventStoreOptions = {}): Promise<Server> {
  const program = findEventStore();
  if (!program) throw new Error('EventStoreDB was not found. Put it on PATH or set EVENTSTORE_BIN.');
  const port = options.port ?? (await freePort());
  const directory = mkdtempSync(join(tmpdir(), 'linkharbor-eventstore-'));
  const logConfig = join(directory, 'logconfig.json');
  writeFileSync(logConfig, JSON.stringify({ Logging: { LogLevel: { Default: 'Warning' } } }));
  const settings = {
    db: join(directory, 'data'),
    'node-ip': '127.0.0.1',
    'node-port': port,
    'replication-ip': '127.0.0.1',
    'log-config': logConfig,
    'stats-period-sec': 3600,
    'chunk-size': 16 * 2 ** 20,
    'chunks-cache-size': 32 * 2 ** 20,
    'stream-existence-filter-size': 1_000_000,
    ...(tls && {
      'certificate-file': tls.certificateFile,
      'certificate-private-key-file': tls.keyFile,
      'trusted-root-certificates-path': tls.caDirectory,
    }),
  };
  const family = /eventstore/i.test(basename(program)) ? 'EVENTSTORE' : 'KURRENTDB';
  return launch({
    program,
    args: [
      ...Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]),
      ...['--disable-log-file', '--skip-db-verify', '--skip-index-verify', ...(tls ? [] : ['--insecure']), ...args],
    ],
    // The thread pool is set as in docker-compose.yml.
    env: {
      [`${family}_TELEMETRY_OPTOUT`]: 'true',
      DOTNET_ThreadPool_ForceMinWorkerThreads: '8',
    },
    url: tls ? `esdb://admin:changeit@127.0.0.1:${port}?tlsCAFile=${tls.caFile}` : `esdb://127.0.0.1:${port}?tls=false`,
    port,
    directory,
    ready: () =>
      new Promise((resolve) => {
        const target = { host: '127.0.0.1', port, path: '/health/live', agent: false };
        (tls ? https : http)
          .get({ ...target, ca: tls && readFileSync(tls.caFile) }, (reply) => resolve(reply.resume().statusCode! < 300))
          .on('error', () => resolve(false));
      }),
  });
}

export async function startMongo(): Promise<Server> {
  const program = findMongo();
  if (!program) throw new Error('MongoDB was not found. Put mongod on PATH or set MONGOD_BIN.');
  const port = await freePort();
  const directory = mkdtempSync(join(tmpdir(), 'linkharbor-mongo-'));
  return launch({
    program,
    args: [
      ...['--dbpath', directory, '--bind_ip', '127.0.0.1', '--port', String(port), '--nounixsocket', '--quiet'],
      ...['--wiredTigerCacheSizeGB', '0.5', '--setParameter', 'diagnosticDataCollectionEnabled=false'],
    ],
    url: `mongodb://127.0.0.1:${port}`,
    port,
    directory,
    ready: () =>
      new Promise((resolve) => {
        const socket = connect(port, '127.0.0.1', () => resolve(socket.destroy().destroyed));
        socket.on('error', () => resolve(false));
      }),
  });
}

interface Launch extends Pick<Server, 'url' | 'port' | 'directory'> {
  program: string;
  args: string[];
  env?: Record<string, string>;
  ready(): Promise<boolean>;
}

async function launch({ program, args, env, ready, ...place }: Launch): Promise<Server> {
  const logFile = join(place.directory, 'server.log');
  // The server takes every variable with its own prefix for a setting, and refuses those it does not know.
  const inherited = Object.entries(process.env).filter(([name]) => !/^(EVENTSTORE|KURRENTDB)_/.test(name));
  let child: ChildProcess | undefined;
  const running = () => child?.pid !== undefined && child.exitCode === null && child.signalCode === null;
  const removeData = () => rmSync(place.directory, { recursive: true, force: true, maxRetries: 3 });
  const killOnExit = () => {
    child?.kill('SIGKILL');
    removeData();
  };

  const server: Server = {
    ...place,
    get pid() {
      return child!.pid!;
    },
    async kill(signal = 'SIGKILL') {
      if (!running()) return;
      child!.kill(signal);
      if (signal !== 'SIGSTOP' && signal !== 'SIGCONT') await once(child!, 'exit');
    },
    async restart() {
      await server.kill();
      const output = openSync(logFile, 'w');
      child = spawn(program, args, {
        env: { ...Object.fromEntries(inherited), ...env },
        stdio: ['ignore', output, output],
      });
      closeSync(output);
      await once(child, 'spawn');
      for (const deadline = Date.now() + 90_000; !(await ready()); await sleep(50)) {
        if (running() && Date.now() < deadline) continue;
        throw new Error(`${program} did not start:\n${readFileSync(logFile, 'utf8').slice(-3000)}`);
      }
    },
    async stop() {
      await server.kill();
      process.off('exit', killOnExit);
      removeData();
    },
  };
  process.on('exit', killOnExit);
  await server.restart().catch(async (error) => {
    await server.stop();
    throw error;
  });
  return server;
}

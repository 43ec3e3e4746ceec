import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { authority } from './receiver.js';
import { freshMongoUrl, freshPrefix } from './servers.js';

/** The built command. */
export const MAIN = fileURLToPath(new URL('../../dist/src/cli/main.js', import.meta.url));
const CLOCK = new URL('clock.mjs', import.meta.url).href;

export type Env = Record<string, string | undefined>;

export type Stack = 'embedded' | 'production';

export const hasProductionStack = () => Boolean(process.env.TEST_EVENTSTORE_URL && process.env.TEST_MONGODB_URL);

/** The settings for a log and views of their own on a stack. */
export const storesOn = (stack: Stack): Env =>
  stack === 'embedded'
    ? {}
    : {
        EVENTSTORE_URL: process.env.TEST_EVENTSTORE_URL,
        EVENTSTORE_PREFIX: freshPrefix(),
        MONGODB_URL: freshMongoUrl(process.env.TEST_MONGODB_URL!),
      };

/** Runs one of the commands to its end. */
export function runCli(args: string[], env: Env, cwd = tmpdir()) {
  return new Promise<{ code: number; stdout: string; stderr: string }>((resolve) => {
    const options = { env: { PATH: process.env.PATH, ...env }, cwd, maxBuffer: 1 << 28, timeout: 50_000 };
    execFile(process.execPath, [MAIN, ...args], options, (error, stdout, stderr) =>
      resolve({ code: error ? Number(error.code ?? -1) : 0, stdout, stderr }),
    );
  });
}

/** `serve` as a process of its own. It may reach receivers on loopback, and trusts the test authority. */
export class Service {
  url = '';
  /** Everything that it has printed, across restarts. */
  output = '';
  child!: ChildProcess;
  private clockOffsetMs = 0;
  private readonly home = mkdtempSync(join(tmpdir(), 'linkharbor-test-'));
  env: Env;

  private constructor(env: Env) {
    this.env = { DATA_DIR: join(this.home, 'data'), ...env };
  }

  static async start(env: Env = {}): Promise<Service> {
    const service = new Service({
      PORT: '0',
      MASTER_KEY: randomBytes(32).toString('hex'),
      ADMIN_TOKEN: randomBytes(32).toString('hex'),
      ALLOWED_PRIVATE_NETWORKS: '127.0.0.0/8',
      NODE_EXTRA_CA_CERTS: (await authority()).file,
      ...env,
    });
    await service.launch().catch(async (error) => {
      await service.close();
      throw error;
    });
    return service;
  }

  get adminToken(): string {
    return this.env.ADMIN_TOKEN!.split(',')[0];
  }

  /** A further instance on the same EventStoreDB and MongoDB. */
  sibling(env: Env = {}): Promise<Service> {
    const { DATA_DIR, ...shared } = this.env;
    return Service.start({ ...shared, PORT: '0', ...env });
  }

  /** Runs a command with this service's settings. */
  cli(args: string[], env: Env = {}) {
    return runCli(args, { ...this.env, ...env }, this.home);
  }

  /** Moves the service's wall clock forward. Its timers are not touched. */
  async advanceClock(ms: number): Promise<void> {
    this.child.send((this.clockOffsetMs += ms));
    await once(this.child, 'message');
  }

  /** Ends the process, keeps the data, and gives the exit code. */
  async stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<number | null> {
    const { child } = this;
    if (child.exitCode === null && child.signalCode === null) {
      child.kill(signal);
      await once(child, 'exit');
    }
    return child.exitCode;
  }

  /** Stops it if it runs, and starts it on the same port and data. Rejects with its output if it refuses to start. */
  async restart(env: Env = {}): Promise<void> {
    await this.stop();
    this.env = { ...this.env, ...env };
    await this.launch();
  }

  /** Kills it and deletes its directory. */
  async close(): Promise<void> {
    await this.stop('SIGKILL');
    rmSync(this.home, { recursive: true, force: true });
  }

  private launch(): Promise<void> {
    const env = { PATH: process.env.PATH, ...this.env, TEST_CLOCK_OFFSET_MS: String(this.clockOffsetMs) };
    const child = (this.child = spawn(process.execPath, ['--import', CLOCK, MAIN, 'serve'], {
      env,
      cwd: this.home,
      stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
    }));
    const before = this.output.length;
    return new Promise((resolve, reject) => {
      let listening = false;
      const onOutput = (text: string) => {
        this.output += text;
        const port = listening ? undefined : /"port":(\d+).*"msg":"listening"/.exec(this.output.slice(before))?.[1];
        if (!port) return;
        listening = true;
        this.env.PORT = port;
        this.url = `http://127.0.0.1:${port}`;
        resolve();
      };
      child.stdout!.setEncoding('utf8').on('data', onOutput);
      child.stderr!.setEncoding('utf8').on('data', onOutput);
      child.on('close', (code) => reject(new Error(`serve ended with ${code}:\n${this.output.slice(before)}`)));
    });
  }
}

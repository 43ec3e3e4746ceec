// Installs and builds whatever a checkout lacks, so that `npm start` and `npm test` each work on their own.
import { execSync } from 'node:child_process';
import { existsSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const SOURCES = ['src', 'projections', 'dashboard', 'scripts'];
const BUILT = 'dist/.built';

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

const filesIn = (folder) => readdirSync(folder, { recursive: true }).map((file) => join(folder, file));

// Progress goes to standard error: standard output belongs to the command that follows.
const run = (command) => execSync(command, { stdio: ['ignore', 2, 2] });

// An installed package has no sources, and comes built.
if (existsSync('tsconfig.json')) {
  const installing = process.env.npm_lifecycle_event === 'prepare';
  if (!installing && changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) {
    run('npm ci --include=dev');
  }
  const sources = [...SOURCES.filter(existsSync).flatMap(filesIn), 'package-lock.json', 'tsconfig.json'];
  if (sources.some((path) => changedAt(path) > changedAt(BUILT))) {
    run('npm run build');
    writeFileSync(BUILT, '');
  }
}

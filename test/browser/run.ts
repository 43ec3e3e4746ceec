// Runs the browser tests, or says that it cannot: `npm test` has to pass with only Node installed.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { chromiumPath } from './chromium.js';

if (chromiumPath) {
  const playwright = fileURLToPath(import.meta.resolve('@playwright/test/cli'));
  const config = fileURLToPath(new URL('playwright.config.ts', import.meta.url));
  const args = [playwright, 'test', '--config', config, ...process.argv.slice(2)];
  process.exitCode = spawnSync(process.execPath, args, { stdio: 'inherit' }).status ?? 1;
} else {
  const rule = '!'.repeat(80);
  console.warn(`\n${rule}\nSKIPPED: all browser tests. Put chromium on PATH, or name it in CHROMIUM_BIN.\n${rule}\n`);
}

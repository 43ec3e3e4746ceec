import { existsSync } from 'node:fs';
import { parse } from 'dotenv';
import { OperatorError } from '../basics/operator-error.js';
import { readText } from '../basics/read-text.js';
import { type Environment, type GivenSettings, parseSettings } from './settings.js';

export function readEnvFile(file: string): Environment {
  try {
    // Node 20's own parser loses the setting that follows a line of spaces or an indented comment.
    return existsSync(file) ? parse(readText(file)) : {};
  } catch (error) {
    throw new OperatorError(`${file} cannot be read as UTF-8 text: ${(error as Error).message}`);
  }
}

/** The settings of this process: its environment, and beneath that a `.env` file in the working directory. */
export function loadSettings(overrides: Environment = {}): GivenSettings {
  const file = readEnvFile('.env');
  if (file.NODE_EXTRA_CA_CERTS && !process.env.NODE_EXTRA_CA_CERTS) {
    throw new OperatorError('NODE_EXTRA_CA_CERTS has no effect in .env, since Node reads it first. Export it instead.');
  }
  return parseSettings({ ...file, ...process.env, ...overrides });
}

// Loaded into a measured command, which then ends its output with what it used.
import { writeSync } from 'node:fs';

process.on('exit', () => writeSync(2, `\n${JSON.stringify(process.resourceUsage())}\n`));

import { z } from 'zod';
import { OperatorError } from '../../basics/operator-error.js';
import { type ExportedEvent, ExportedEventSchema, FORMAT, type Header, HeaderSchema, Seal } from './format.js';

const LONGEST_LINE = 4 * 2 ** 20;

const TrailerSchema = z.object({ signature: z.string().regex(/^[0-9a-f]{128}$/) });

export type Text = AsyncIterable<string>;

/** A way in which an export fails its own chain or signature. */
export type OnFault = (line: number, message: string, event?: ExportedEvent) => void;

export interface Piece {
  /** Without their line ends, and without empty ones. The header and the trailer are among them. */
  lines: string[];
  events: ExportedEvent[];
}

export interface OpenExport {
  header: Header;
  /** The export has been checked once this has been read to its end. */
  pieces: AsyncGenerator<Piece>;
}

/** Reads the header, and checks the rest as it is read. `name` is what messages call the source. */
export async function openExport(text: Text, name: string, onFault: OnFault): Promise<OpenExport> {
  const batches = linesOf(text, name);
  const first = await batches.next();
  const [headerLine = '', ...rest] = first.done ? [] : first.value;
  const header = HeaderSchema.safeParse(parse(headerLine)).data;
  if (!header) {
    await batches.return(undefined);
    throw new OperatorError(
      `${name} does not begin with the header of an export (${FORMAT}). It must be NDJSON in UTF-8: CSV is not signed.`,
    );
  }
  const checker = new Checker(headerLine, header.public_key, onFault);
  async function* pieces() {
    yield { lines: [headerLine], events: [] };
    yield checker.take(rest);
    for await (const lines of batches) yield checker.take(lines);
    checker.end();
  }
  return { header, pieces: pieces() };
}

class Checker {
  private readonly seal: Seal;
  private number = 1;
  private ended = false;

  constructor(
    headerLine: string,
    private readonly publicKey: string,
    private readonly onFault: OnFault,
  ) {
    this.seal = new Seal(headerLine);
  }

  take(lines: string[]): Piece {
    return { lines: lines.filter(Boolean), events: lines.flatMap((line) => this.check(line) ?? []) };
  }

  end(): void {
    if (!this.ended) this.onFault(this.number, 'The signature is missing: the export has been cut short.');
  }

  private check(line: string): ExportedEvent | undefined {
    this.number++;
    if (line === '') return undefined;
    const value = parse(line);
    const event = ExportedEventSchema.safeParse(value).data;
    const fault = (message: string) => this.onFault(this.number, message, event);
    if (this.ended) fault('This line was added after the signature.');
    else if (!event) this.checkTrailer(line, value);
    else {
      if (!this.seal.read(line, event.chain)) {
        fault('The chain breaks here: this line was changed, added or moved, or the one before it was removed.');
      }
      return event;
    }
    return undefined;
  }

  private checkTrailer(line: string, value: unknown): void {
    const signature = TrailerSchema.safeParse(value).data?.signature;
    this.ended = signature !== undefined;
    if (signature === undefined) this.onFault(this.number, 'This line is neither an event nor the signature.');
    else if (!this.seal.isSigned(line, signature, this.publicKey)) {
      this.onFault(this.number, 'The signature does not match: the export has changed since it was signed.');
    }
  }
}

function parse(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

/** Node's readline would not do: it takes lines of any length, and newer versions also break them at U+2028. */
async function* linesOf(text: Text, name: string): AsyncGenerator<string[]> {
  let rest = '';
  for await (const piece of text) {
    const lines = (rest + piece).split('\n');
    rest = lines.pop() ?? '';
    if (rest.length > LONGEST_LINE) throw new OperatorError(`${name} is no export: it has a line of over 4 MiB.`);
    if (lines.length > 0) yield lines.map((line) => line.trim());
  }
  if (rest !== '') yield [rest.trim()];
}

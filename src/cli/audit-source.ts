import { type OpenExport, openExport, type Text } from '../audit/export/export-reader.js';
import { type Selection, SelectionQuery, selectionOf } from '../audit/selection.js';
import { OperatorError } from '../basics/operator-error.js';
import { Refusal } from '../basics/refusal.js';
import { iso } from '../basics/time.js';
import { ApiClient } from '../local/api-client.js';
import { validate } from '../http/validate.js';
import type { ExportOptions, SourceOptions } from './audit.js';

/** Where the history comes from: a service, or the stores themselves. Both give the same text. */
export interface Source {
  name: string;
  open(selection: Selection): Promise<Text>;
  close(): unknown;
}

/** Checks the options as the service checks its query. */
export function selectionIn({ workspace, from, to }: ExportOptions): Selection {
  try {
    return selectionOf(validate(SelectionQuery, { workspace, from, to }, 'options'));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    throw new OperatorError(error.extras.errors?.map(({ field, message }) => `--${field} ${message}`).join('\n'));
  }
}

/** A fresh export. One that fails its own check was damaged on the way, which says nothing about the log. */
export async function exportFrom(source: Source, selection: Selection): Promise<OpenExport> {
  return openExport(await source.open(selection), `The answer of ${source.name}`, (line, message) => {
    throw new OperatorError(`The answer of ${source.name} is damaged at line ${line}. ${message}`);
  });
}

export async function openStores() {
  const [{ openStoresBeside }, { loadSettings }, { Exporter }] = await Promise.all([
    import('../app/stores.js'),
    import('../settings/environment.js'),
    import('../audit/export/exporter.js'),
  ]);
  const settings = loadSettings();
  const stores = await openStoresBeside(settings).catch((error: unknown) => {
    if (error instanceof OperatorError) error.message += '\nTo ask the service instead, give --url or set AUDIT_URL.';
    throw error;
  });
  const exporter = new Exporter(stores.log, stores.keyring);
  return { ...stores, settings, name: 'the log', open: (selection: Selection) => exporter.open(selection) };
}

export type Stores = Awaited<ReturnType<typeof openStores>>;

/** Undefined if the options name no service. */
export function serviceAt(options: SourceOptions): Source | undefined {
  const [url, token] = [options.url?.trim(), options.token?.trim()];
  if (!url) return undefined;
  if (!/^https?:\/\/[^@?#]+$/i.test(url) || !URL.canParse(url)) {
    throw new OperatorError('--url must look like https://webhooks.example.com, without credentials or a query.');
  }
  if (!token || !/^[!-~]+$/.test(token)) {
    throw new OperatorError("An auditor's token is needed, without spaces. Set AUDIT_TOKEN, or give --token.");
  }
  const service = ApiClient.bearer(url.replace(/\/+$/, ''), token);
  const stop = new AbortController();

  async function* textOf(body: ReadableStream<Uint8Array>) {
    try {
      yield* body.pipeThrough(new TextDecoderStream());
    } catch (error) {
      throw new OperatorError(`${url} broke off its answer: ${(((error as Error).cause ?? error) as Error).message}`);
    }
  }

  return {
    name: url,
    async open({ workspace, from, to }) {
      const time = (at: number | undefined) => (at === undefined ? '' : iso(at));
      const query = new URLSearchParams({ workspace: workspace ?? '', from: time(from), to: time(to) });
      const response = await service.fetch('GET', `/v1/audit/export?${query.toString()}`, undefined, stop.signal);
      return textOf(response.body as ReadableStream<Uint8Array>);
    },
    close: () => stop.abort(),
  };
}

import type { Dispatcher } from 'undici';

type Request = Pick<Dispatcher.DispatchOptions, 'origin' | 'path' | 'headers' | 'body'>;

/** The cheapest POST that undici offers: no stream, and no body kept of an answer with the `usual` status. */
export function post(dispatcher: Dispatcher, request: Request, usual: number) {
  return new Promise<{ status: number; text: string }>((resolve, reject) => {
    const chunks: Buffer[] = [];
    let status = 0;
    dispatcher.dispatch(
      { method: 'POST', ...request },
      {
        onConnect() {},
        onHeaders(code) {
          status = code;
          return true;
        },
        onData(chunk) {
          if (status !== usual) chunks.push(Buffer.from(chunk));
          return true;
        },
        onComplete: () => resolve({ status, text: chunks.length > 0 ? Buffer.concat(chunks).toString() : '' }),
        onError: reject,
      },
    );
  });
}

import { type IncomingMessage, type ServerResponse, STATUS_CODES } from 'node:http';
import { finished } from 'node:stream';
import { type ArgumentsHost, Catch, type ExceptionFilter, HttpException } from '@nestjs/common';
import { Logger } from '../basics/logger.js';
import { Refusal } from '../basics/refusal.js';
import { LogUnavailable } from '../log/event-log.js';
import { ViewsUnavailable } from '../views/view-store.js';
import { requestId } from './request-id.js';

const RETRY_AFTER = { retry_after: 2 };

/** Writes the head, and gives the text that must follow it. */
function startJson(response: ServerResponse, status: number, body: object, type: string): string {
  const text = JSON.stringify(body);
  response.writeHead(status, { 'content-type': `${type}; charset=utf-8`, 'content-length': Buffer.byteLength(text) });
  return text;
}

export function sendJson(response: ServerResponse, status: number, body: object): void {
  response.end(startJson(response, status, body, 'application/json'));
}

export function sendProblem(request: IncomingMessage, response: ServerResponse, refusal: Refusal): void {
  const { status, code, message: detail, extras } = refusal;
  if (extras.retry_after) response.setHeader('retry-after', extras.retry_after);
  if (status === 401) response.setHeader('www-authenticate', 'Bearer');
  const problem = { type: 'about:blank', title: STATUS_CODES[status], status, code, detail, ...extras };
  const request_id = requestId(request, response);
  response.write(startJson(response, status, { ...problem, request_id }, 'application/problem+json'));
  // A client that is still sending may read the answer only once the rest of its body has been taken.
  // Ending earlier would close a connection that is not kept alive, and leave it with a broken pipe instead.
  finished(request.resume(), () => response.end());
}

/** Turns whatever a request ended with into an RFC 9457 problem document. */
@Catch()
export class Problems implements ExceptionFilter {
  constructor(private readonly logger: Logger) {}

  catch(error: unknown, host: ArgumentsHost): void {
    const http = host.switchToHttp();
    this.send(http.getRequest<IncomingMessage>(), http.getResponse<ServerResponse>(), error);
  }

  send(request: IncomingMessage, response: ServerResponse, error: unknown): void {
    // A stream that has begun can only be broken off, so that it is not taken for complete.
    if (response.headersSent) response.destroy();
    else sendProblem(request, response, this.refusalFor(error, requestId(request, response)));
  }

  refusalFor(error: unknown, request: string | null): Refusal {
    if (error instanceof Refusal) return error;
    if (error instanceof LogUnavailable) {
      this.logger.debug({ request, cause: error.message }, 'refused for want of the event log');
      const detail = 'The event log is unavailable or full, and the request may not have been taken. Send it again.';
      return new Refusal(503, 'log_unavailable', detail, RETRY_AFTER);
    }
    if (error instanceof ViewsUnavailable) {
      return new Refusal(503, 'views_unavailable', 'The views are unavailable. Deliveries go on.', RETRY_AFTER);
    }
    const status = error instanceof HttpException ? error.getStatus() : (error as { status?: unknown } | null)?.status;
    if (status === 404) return new Refusal(404, 'not_found', 'There is no such route. /docs lists them.');
    if (typeof status === 'number' && status >= 400 && status < 500) {
      return new Refusal(status, 'bad_request', (error as Error).message);
    }
    this.logger.error({ request, err: error }, 'a request failed');
    return new Refusal(500, 'internal_error', 'The service failed. Its log has the cause under this request_id.');
  }
}

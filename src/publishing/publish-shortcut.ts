import type { IncomingMessage, ServerResponse } from 'node:http';
import { Injectable } from '@nestjs/common';
import { Gate } from '../http/gate.js';
import { Problems, sendJson } from '../http/problems.js';
import { EventsController, publishEvent } from './events.controller.js';

/** Workspace ids that need unescaping take the usual way. */
const PATH = new RegExp(`^${publishEvent.path.replace('{workspace}', '([^/%?]+)')}$`);

/**
 * Hands a publish request straight to the gate and the controller. The routers in between would cost
 * more than all the rest of the request.
 */
@Injectable()
export class PublishShortcut {
  constructor(
    private readonly gate: Gate,
    private readonly controller: EventsController,
    private readonly problems: Problems,
  ) {}

  /** False if the request is for another route. */
  take(request: IncomingMessage, response: ServerResponse): boolean {
    const workspace = request.method === publishEvent.method ? PATH.exec(request.url ?? '')?.[1] : undefined;
    if (workspace !== undefined) void this.serve(workspace, request, response);
    return workspace !== undefined;
  }

  private async serve(workspace: string, request: IncomingMessage, response: ServerResponse): Promise<void> {
    try {
      const call = await this.gate.admit(publishEvent, { workspace }, request, response);
      sendJson(response, publishEvent.status, await this.controller.publish(call));
    } catch (error) {
      this.problems.send(request, response, error);
    }
  }
}

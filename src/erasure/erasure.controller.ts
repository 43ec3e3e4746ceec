import { Controller } from '@nestjs/common';
import { CommandBus } from '@nestjs/cqrs';
import { type Call, Input, type Reply, Route, route, W } from '../http/route.js';
import { CloseWorkspace, ErasePayload } from './erasure-commands.js';

const erasePayload = route({
  name: 'erasePayload',
  method: 'DELETE',
  path: `${W}/events/{id}/payload`,
  access: ['admin'],
  summary: "Erase an event's payload and the responses to it. The history stays",
});

const closeWorkspace = route({
  name: 'closeWorkspace',
  method: 'DELETE',
  path: W,
  access: ['admin'],
  summary: 'Close a workspace for good and erase its payloads: 204 once they are gone, 202 while that goes on',
  otherStatuses: [202],
});

@Controller()
export class ErasureController {
  constructor(private readonly commands: CommandBus) {}

  @Route(erasePayload)
  erase(@Input() { origin, params }: Call<typeof erasePayload>): Reply<typeof erasePayload> {
    return this.commands.execute(new ErasePayload(origin, params.id));
  }

  @Route(closeWorkspace)
  async close(@Input() { origin, response }: Call<typeof closeWorkspace>): Reply<typeof closeWorkspace> {
    if (!(await this.commands.execute(new CloseWorkspace(origin)))) response.statusCode = 202;
  }
}

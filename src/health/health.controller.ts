import { Controller } from '@nestjs/common';
import { z } from 'zod';
import { type Call, Input, type Reply, Route, route } from '../http/route.js';
import { LogProbe } from '../log/log-probe.js';
import { Projector } from '../views/projector.js';

const UpOrDown = z.enum(['up', 'down']);

const live = route({
  name: 'getLiveness',
  method: 'GET',
  path: '/health/live',
  access: ['anyone'],
  summary: 'The process is running',
  response: z.object({ status: z.literal('ok') }),
});

const ready = route({
  name: 'getReadiness',
  method: 'GET',
  path: '/health/ready',
  access: ['anyone'],
  summary: 'Events can be taken. Without the views they still can, so that is a 200 that says "degraded"',
  otherStatuses: [503],
  response: z.object({ status: z.enum(['ok', 'degraded', 'unavailable']), log: UpOrDown, views: UpOrDown }),
});

@Controller()
export class HealthController {
  constructor(
    private readonly probe: LogProbe,
    private readonly projector: Projector,
  ) {}

  @Route(live)
  live(): Awaited<Reply<typeof live>> {
    return { status: 'ok' };
  }

  @Route(ready)
  ready(@Input() { response }: Call<typeof ready>): Awaited<Reply<typeof ready>> {
    const views = this.projector.up ? 'up' : 'down';
    if (this.probe.up) return { status: this.projector.up ? 'ok' : 'degraded', log: 'up', views };
    response.statusCode = 503;
    return { status: 'unavailable', log: 'down', views };
  }
}

import { Controller } from '@nestjs/common';
import { prometheusContentType } from 'prom-client';
import { z } from 'zod';
import { type Call, Input, type Reply, Route, route } from '../http/route.js';
import { Metrics } from './metrics.js';

const getMetrics = route({
  name: 'getMetrics',
  method: 'GET',
  path: '/metrics',
  access: ['metrics'],
  summary: "This instance's metrics, for Prometheus",
  response: z.string(),
  responseType: 'text/plain',
});

@Controller()
export class MetricsController {
  constructor(private readonly metrics: Metrics) {}

  @Route(getMetrics)
  async get(@Input() { response }: Call<typeof getMetrics>): Reply<typeof getMetrics> {
    const text = await this.metrics.scrape();
    response.setHeader('content-type', prometheusContentType);
    return text;
  }
}

// The usual way to send webhooks from Node: Express takes the event, and a BullMQ job makes each delivery.
import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { Queue, Worker } from 'bullmq';
import express from 'express';
import { Redis } from 'ioredis';
import { deliver, type Delivery, mayPublish, serve, webhooks } from './sender.js';

/** From 32 to 128 the rate is the same. Above that it falls, since a worker's cost for each job grows with this. */
const CONCURRENCY = 64;

const connect = () => new Redis(process.env.REDIS_URL!, { maxRetriesPerRequest: null });

const queue = new Queue<Delivery>('deliveries', {
  connection: connect(),
  defaultJobOptions: { removeOnComplete: true },
});
const worker = new Worker<Delivery>('deliveries', (job) => deliver(job.data), {
  connection: connect(),
  concurrency: CONCURRENCY,
});
worker.on('failed', (_job, error) => console.error(error));

const app = express().disable('x-powered-by').disable('etag');

app.use((request, response, next) => (mayPublish(request.headers.authorization) ? next() : response.sendStatus(401)));

app.post('/v1/workspaces/:workspace/events', express.json({ limit: '1mb' }), async (request, response) => {
  const { workspace } = request.params;
  const { event, data } = request.body;
  if (typeof event !== 'string' || typeof data !== 'object') return void response.sendStatus(422);
  const jobs = (webhooks.get(workspace) ?? []).map((_, place) => ({
    name: event,
    data: { id: randomUUID(), workspace, place, event, data },
  }));
  await (jobs.length === 1 ? queue.add(event, jobs[0]!.data) : queue.addBulk(jobs));
  response.status(202).json({ id: randomUUID(), deliveries: jobs.length });
});

app.get('/unfinished', async (_request, response) => {
  response.json(await queue.getJobCountByTypes('waiting', 'active'));
});

await Promise.all([queue.waitUntilReady(), worker.waitUntilReady()]);
serve(createServer(app));

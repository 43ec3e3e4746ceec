import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { serviceOrigin } from '../log/origin.js';
import { Publications } from '../publications/publications.js';
import { retryOnSchedule } from '../publications/retry-decisions.js';
import type { Unfinished } from './backlog.js';
import { Dispatcher } from './dispatcher.js';
import { Endpoints } from './endpoints.js';
import { newJob } from './job.js';

export class RetryOnSchedule extends Command<undefined> {
  constructor(readonly failed: Unfinished) {
    super();
  }
}

@CommandHandler(RetryOnSchedule)
export class RetryOnScheduleHandler implements ICommandHandler<RetryOnSchedule> {
  constructor(
    private readonly publications: Publications,
    private readonly endpoints: Endpoints,
    private readonly dispatcher: Dispatcher,
  ) {}

  async execute({ failed: { id, workspace, webhookId } }: RetryOnSchedule): Promise<undefined> {
    const endpoint = await this.endpoints.lookUp(workspace, webhookId);
    const cancel =
      typeof endpoint === 'string' ? 'webhook_off' : endpoint.retryDelaysS.length === 0 ? 'auto_retry_off' : undefined;
    const { events } = await this.publications.change(id, serviceOrigin(workspace), (publication, now) =>
      retryOnSchedule(publication, { id, cancel }, now),
    );
    const last = events.at(-1);
    if (last?.type !== 'RedeliveryRequested') return;
    this.dispatcher.enqueue(newJob(last.data.delivery_id, workspace, webhookId, last.data.payload_bytes));
  }
}

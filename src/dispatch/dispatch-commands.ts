import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { serviceOrigin } from '../log/origin.js';
import { claim, record, type Report } from '../publications/delivery-decisions.js';
import type { Publication } from '../publications/publication.js';
import { Publications } from '../publications/publications.js';
import type { Job } from './job.js';

/** Gives the event's state if the claim was won. */
export class ClaimDelivery extends Command<Publication | undefined> {
  constructor(
    readonly job: Job,
    readonly webhookRevision: number,
  ) {
    super();
  }
}

@CommandHandler(ClaimDelivery)
export class ClaimDeliveryHandler implements ICommandHandler<ClaimDelivery> {
  constructor(private readonly publications: Publications) {}

  async execute({ job: { id, workspace, claimsSeen }, webhookRevision }: ClaimDelivery) {
    const { state, events } = await this.publications.change(id, serviceOrigin(workspace), (publication, now) =>
      claim(publication, { id, claimsSeen, webhookRevision }, now),
    );
    return events[0]?.type === 'DeliveryAttempted' ? state : undefined;
  }
}

/** Gives nothing if the delivery has a newer claim, or a result already. `latencyMs` counts from its creation. */
export class RecordResult extends Command<{ state: Publication; latencyMs: number } | undefined> {
  constructor(
    readonly job: Job,
    readonly claim: number,
    readonly report: Report,
  ) {
    super();
  }
}

@CommandHandler(RecordResult)
export class RecordResultHandler implements ICommandHandler<RecordResult> {
  constructor(private readonly publications: Publications) {}

  async execute({ job: { id, workspace }, claim, report }: RecordResult) {
    const { state, events } = await this.publications.change(id, serviceOrigin(workspace), (publication, now) =>
      record(publication, { id, claim, report }, now),
    );
    const [result] = events;
    if (!result || !('created_at' in result.data)) return undefined;
    return { state, latencyMs: result.meta.at - result.data.created_at };
  }
}

import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { CommandRunner, type Outcome } from '../log/command-runner.js';
import type { Decision, Snapshot } from '../log/decider.js';
import { EventLog, type Origin } from '../log/event-log.js';
import { eventIdOf, publicationStream } from './ids.js';
import type { PublicationEvent } from './publication-events.js';
import { hasPending, type Publication, publicationDecider } from './publication.js';

const MOST_EVENTS = 8192;
const MEMORY_BYTES = 32 * 1024 * 1024;
const BYTES_PER_CHAIN = 1024;

/** The published events' streams, each found by the event's id or by that of any of its deliveries. */
@Injectable()
export class Publications {
  private readonly runner: CommandRunner<Publication, PublicationEvent>;
  /** Only events with deliveries under way are kept. What does not fit waits on disk. */
  private readonly busy = new LRUCache<string, Snapshot<Publication>>({
    max: MOST_EVENTS,
    maxSize: MEMORY_BYTES,
    sizeCalculation: ({ state }) => (state.sealedPayload?.length ?? 0) + state.chains.length * BYTES_PER_CHAIN,
  });

  constructor(log: EventLog) {
    const { busy } = this;
    this.runner = new CommandRunner(log, publicationDecider, {
      recall: (stream) => busy.get(stream),
      remember: (stream, snapshot) => (hasPending(snapshot.state) ? busy.set(stream, snapshot) : busy.delete(stream)),
      forget: (stream) => busy.delete(stream),
    });
  }

  async get(id: string): Promise<Publication> {
    return (await this.runner.read(publicationStream(eventIdOf(id)))).state;
  }

  /** Lets an event wait on disk, where it does not push out those that are needed sooner. */
  shelve(id: string): void {
    this.busy.delete(publicationStream(eventIdOf(id)));
  }

  change(
    id: string,
    origin: Origin,
    decide: Decision<Publication, PublicationEvent>,
    likelyNew = false,
  ): Promise<Outcome<Publication, PublicationEvent>> {
    return this.runner.run(publicationStream(eventIdOf(id)), origin, decide, likelyNew);
  }
}

import { Injectable } from '@nestjs/common';
import { CachedStreams } from '../log/cached-streams.js';
import { EventLog, type Stored } from '../log/event-log.js';
import { type WorkspaceEvent, workspaceStream } from './workspace-events.js';
import { type Workspace, workspaceDecider } from './workspace.js';

/** The workspaces' streams. */
@Injectable()
export class Workspaces extends CachedStreams<Workspace, WorkspaceEvent> {
  constructor(log: EventLog) {
    super(log, workspaceDecider, workspaceStream);
  }

  history(workspace: string): Promise<Stored<WorkspaceEvent>[]> {
    return this.log.read(workspaceStream(workspace)) as Promise<Stored<WorkspaceEvent>[]>;
  }
}

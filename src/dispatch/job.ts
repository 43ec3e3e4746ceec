/** A delivery that this instance means to finish. It holds ids alone: the payload waits in the log. */
export interface Job {
  id: string;
  workspace: string;
  webhookId: string;
  payloadBytes: number;
  /** How many claims the delivery had when this instance took it on. */
  claimsSeen: number;
  /** Tests and manual retries go first, since someone is waiting for them. */
  urgent: boolean;
  stage: 'waiting' | 'started' | 'dropped';
  /** By the working clock. */
  queuedAt: number;
}

export const newJob = (
  id: string,
  workspace: string,
  webhookId: string,
  payloadBytes: number,
  { claimsSeen = 0, urgent = false } = {},
): Job => ({ id, workspace, webhookId, payloadBytes, claimsSeen, urgent, stage: 'waiting', queuedAt: 0 });

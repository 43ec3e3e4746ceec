import { useQuery } from '@tanstack/react-query';
import { useOutletContext } from 'react-router';
import { answerOf, api, type Schemas, W } from '../api/client';
import { SLOW } from '../api/query-client';
import { useWorkspacePath } from '../shell/session';

export type Webhook = Schemas['Webhook'];

/** The webhook whose page this is. */
export const useWebhook = () => useOutletContext<Webhook>();

export function useStats(webhookId: string) {
  const path = useWorkspacePath();
  return useQuery({
    queryKey: ['stats'],
    queryFn: () => answerOf(api.GET(`${W}/webhook-stats`, { params: { path } })),
    select: ({ data }) => data.find((stats) => stats.webhook_id === webhookId),
    ...SLOW,
  }).data;
}

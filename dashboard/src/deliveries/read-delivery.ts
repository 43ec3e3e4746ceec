import { answerOf, api, H } from '../api/client';

export const readDelivery = (webhook: { workspace: string; id: string }, delivery_id: string) =>
  answerOf(api.GET(`${H}/deliveries/{delivery_id}`, { params: { path: { ...webhook, delivery_id } } }));

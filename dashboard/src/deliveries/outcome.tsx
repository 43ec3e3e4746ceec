import { useMutation } from '@tanstack/react-query';
import { Clock } from 'lucide-react';
import { useTranslation } from 'react-i18next';
import { answerOf, api, H, type Schemas } from '../api/client';
import { failureText } from '../api/problems';
import { useWebhookPath } from '../shell/session';
import { Button } from '../ui/button';
import { Badge, Time } from '../ui/display';
import { showMessage, showProblem } from '../ui/messages';

type Props = { delivery: Schemas['Delivery'] };

export const TONES = { pending: 'plain', succeeded: 'good', failed: 'bad' } as const;

export function Outcome({ delivery: { status, http_status } }: Props) {
  const { t } = useTranslation();
  return (
    <Badge tone={TONES[status]}>
      {status === 'pending' ? t('deliveries.pending') : (http_status ?? t('test.noResponse'))}
    </Badge>
  );
}

export function NextRetry({ delivery: { next_retry_at } }: Props) {
  const { t } = useTranslation();
  if (!next_retry_at) return null;
  return (
    <span className="note next-retry">
      <Clock /> {t('deliveries.nextRetry')} <Time at={next_retry_at} />
    </span>
  );
}

export function RetryButton({ delivery, onRetried }: Props & { onRetried?: (id: string) => void }) {
  const { t } = useTranslation();
  const path = { ...useWebhookPath(delivery.webhook_id), delivery_id: delivery.id };
  const retry = useMutation({
    mutationFn: () => answerOf(api.POST(`${H}/deliveries/{delivery_id}/retry`, { params: { path } })),
    onError: showProblem,
    onSuccess: ({ error }) =>
      showMessage(
        error
          ? { tone: 'bad', text: t('test.notDelivered'), detail: failureText(error) }
          : { tone: 'good', text: t('test.delivered') },
      ),
  });
  return (
    // The row around it must not open.
    <span onClick={(event) => event.stopPropagation()}>
      <Button
        className="compact"
        busy={retry.isPending}
        onClick={() => retry.mutate(undefined, { onSuccess: ({ id }) => onRetried?.(id) })}
      >
        {t('deliveries.retry')}
      </Button>
    </span>
  );
}
